/* One variant of a pass on one queue: its kernels, and the records that wait for a launch. */
#ifndef PXF_GPU_GEN_RUN_VARIANT_H
#define PXF_GPU_GEN_RUN_VARIANT_H

#include "gpu/gen/emit/generator.h"
#include "gpu/gen/run/banks.h"

/* The groups across and down that one image takes, of each kernel. */
typedef struct pxf_group_counts {
    int32_t of[PXF_KERNEL_ROLES][2];
} pxf_group_counts;

/* Records that can share a launch, because their views lie in the same buffers. */
typedef struct pxf_record_list {
    pxf_memory *buffers[PXF_MAX_BUFFERS]; /* NULL for the data buffer, or where that stands in */
    /* A record for each image. Those that other threads have made stay in their pieces, which
     * spares the launching thread two copies. Later pieces only keep their memory. */
    pxf_text records[PXF_RECORD_PIECES];
    int32_t pieces;
    pxf_text groups; /* a pxf_group_counts for each image */
    int32_t count;
    double group_work;                  /* the most of any image: see pxf_schedule_group_work */
    size_t counter_bytes, weight_bytes; /* of all its images */
    uint64_t size_version;              /* of the pass, for the last image */
    size_t last_weights;                /* where that one's table starts */
} pxf_record_list;

/* The table of weights that the data buffer holds, if `valid`. */
typedef struct pxf_kept_weights {
    bool valid;
    uint64_t size_version;
    size_t start, buffer_bytes;
} pxf_kept_weights;

typedef struct pxf_compiled_kernel {
    pxf_gpu_program *program; /* NULL until it is needed */
    int32_t items;            /* in a group: the schedule's, unless the compiler allows fewer */
} pxf_compiled_kernel;

typedef struct pxf_gpu_variant {
    pxf_queue *queue;
    const pxf_schedule *schedule;
    pxf_kernel_set set;
    pxf_compiled_kernel compiled[PXF_KERNEL_ROLES][2]; /* for one image and for a batch */
    pxf_data_buffer data;
    pxf_banks banks;
    pxf_growing_buffer counters;
    pxf_kept_weights kept;
    uint32_t *scratch;
    size_t place;           /* in a recorder: see pxf_gpu_record */
    pxf_record_list *lists; /* those beyond `list_count` only keep their memory for later */
    int32_t list_count, list_capacity;
} pxf_gpu_variant;

/* variant.c. Only destroying touches the queue. The schedule outlives the variant. */
pxf_status pxf_variant_create(pxf_queue *queue, const pxf_schedule *schedule, pxf_addressing access,
                              pxf_gpu_variant **variant, pxf_error *error);
void pxf_variant_destroy(pxf_gpu_variant *variant);
pxf_status pxf_variant_add(pxf_gpu_variant *variant, const pxf_fit *fit, const pxf_view *slots,
                           pxf_rect rect, const pxf_clock *clock, pxf_error *error);
/* Takes the records of a recorder's copy of the variant, which need no table of weights. */
pxf_status pxf_variant_merge(pxf_gpu_variant *variant, pxf_gpu_variant *from, pxf_error *error);
void pxf_variant_discard(pxf_gpu_variant *variant);

/* compile.c */
pxf_status pxf_variant_compile(pxf_gpu_variant *variant, pxf_kernel_role role, bool batched,
                               pxf_error *error);

/* launch.c */
pxf_status pxf_variant_launch(pxf_gpu_variant *variant, pxf_error *error);

#endif
