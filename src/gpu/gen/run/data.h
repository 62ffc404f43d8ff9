/* The data buffer of one variant of a pass, and its copy on the host.
 *
 * It starts as the layout has it: constants, and a home for each table. These stay on the device
 * from launch to launch. After them come the tables of images whose own differ, stages' data, the
 * slices and records of a batch, and room for resampling weights. The host's copy ends before the
 * records. A queue runs its commands in order, so the buffer may be written again while a launch
 * that reads it is still waiting. */
#ifndef PXF_GPU_GEN_RUN_DATA_H
#define PXF_GPU_GEN_RUN_DATA_H

#include "gpu/gen/emit/record.h"

/* A buffer that is replaced by a larger one when it is too small. Zeroed, it has none. */
typedef struct pxf_growing_buffer {
    pxf_memory *memory;
    size_t bytes;
} pxf_growing_buffer;

/* If it replaces the buffer, what that held is lost. `label` is the pass's, for messages. */
pxf_status pxf_growing_buffer_reserve(pxf_growing_buffer *buffer, pxf_queue *queue, size_t bytes,
                                      const char *label, pxf_error *error);

typedef struct pxf_data_buffer {
    const pxf_record_layout *layout;
    pxf_text host;
    size_t fixed_bytes; /* of the constants and homes */
    size_t sent_bytes;  /* the device's copy agrees with so much of the host's */
    pxf_growing_buffer device;
    /* A copy of the latest write if it was short, and where it went. A loop over video sends the
     * same records again and again, and a kernel that follows a transfer starts late. */
    pxf_text latest;
    size_t latest_start;
    /* For each of the layout's tables: its newest copy, and whether and which version that is. */
    uint32_t starts[PXF_MAX_RECORD_WORDS];
    uint64_t versions[PXF_MAX_RECORD_WORDS];
    bool known[PXF_MAX_RECORD_WORDS];
} pxf_data_buffer;

/* Takes the layout's `data` over. */
void pxf_data_buffer_init(pxf_data_buffer *data, pxf_record_layout *layout);
void pxf_data_buffer_free(pxf_data_buffer *data, pxf_queue *queue);

/* Makes `starts` point at copies of the pass's tables, as it is now bound. While `in_use`, earlier
 * records point at the copies that are there, so a table that differs is appended. */
void pxf_data_buffer_bind(pxf_data_buffer *data, const pxf_pass *pass, bool in_use);

/* Takes in the tables of another thread's buffer, which has the same layout, and changes the
 * `records` that point at them to suit. The buffer must be bound. */
void pxf_data_buffer_merge(pxf_data_buffer *data, const pxf_pass *pass,
                           const pxf_data_buffer *other, pxf_text *records);

/* Pads the host's copy to a multiple of `unit`, and returns its length. */
size_t pxf_data_buffer_align(pxf_data_buffer *data, size_t unit);

enum { PXF_RECORD_PIECES = 16 };

/* Brings the device's copy up to date, with the pieces of a batch's records after it. It is to have
 * room for so many `bytes` in all. */
pxf_status pxf_data_buffer_send(pxf_data_buffer *data, pxf_queue *queue, const pxf_text *records,
                                int32_t pieces, size_t bytes, const char *label, pxf_error *error);

/* Drops all that follows the homes. */
void pxf_data_buffer_clear(pxf_data_buffer *data);

#endif
