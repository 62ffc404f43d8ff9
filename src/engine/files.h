/* A round of a batch's files. The device's threads decode them, or check those that a GPU will.
 * Meanwhile the calling thread hands it those that have passed, a few at a time. */
#ifndef PXF_ENGINE_FILES_H
#define PXF_ENGINE_FILES_H

#include "engine/chain.h"
#include "engine/feed.h"

typedef struct pxf_round_file {
    pxf_image image;     /* zeroed unless the item is a file that has been read */
    pxf_sound_jpeg jpeg; /* zeroed unless `image` is on a GPU, as its stored planes */
} pxf_round_file;

typedef struct pxf_file_round {
    size_t first, end;
    pxf_round_file *files; /* from `first` on */

    pxf_feed *feed;
    pxf_chain *chain;
    pxf_gpu *gpu;
    bool asks_needs; /* of the chain's helpers */
    size_t most_files;
    uint64_t most_bytes;
    atomic_uint_fast64_t bytes;

    int32_t appetite;   /* the JPEG files in one call of the GPU's decoder; 0 if there is none */
    pxf_queue *decoder; /* entered, while it holds the round's planes; else NULL */
    pthread_mutex_t lock;
    pxf_round_file **staged; /* in the order in which they have become ready, under the lock */
    size_t staged_count, decoded_count;
    bool any_refused;
} pxf_file_round;

/* For items that go to this GPU, or to the CPU given NULL. Close it even after a failure. */
pxf_status pxf_file_round_open(pxf_file_round *round, pxf_chain *chain, pxf_feed *feed,
                               pxf_gpu *gpu, pxf_error *error);

/* Replaces the round's items by the next ones; false if there are none. The feed gets failures.
 * The chain must have its own values meanwhile. */
bool pxf_file_round_next(pxf_file_round *round);
void pxf_file_round_close(pxf_file_round *round);

#endif
