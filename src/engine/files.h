/* A round of a batch's files. The device's threads decode them, or check those that a GPU will.
 * While it does, they go on to the next round. */
#ifndef PXF_ENGINE_FILES_H
#define PXF_ENGINE_FILES_H

#include "engine/chain.h"
#include "engine/feed.h"

typedef struct pxf_round_file {
    pxf_image image;     /* zeroed unless the item is a file that has been read */
    pxf_sound_jpeg jpeg; /* zeroed unless `image` is on a GPU, as its stored planes */
} pxf_round_file;

typedef struct pxf_round_items {
    size_t first, end;
    pxf_round_file *files; /* from `first` on */
    atomic_int jpeg_count;
    atomic_uint_fast64_t bytes;
} pxf_round_items;

typedef struct pxf_file_round {
    pxf_feed *feed;
    pxf_chain *chain;
    pxf_round_items *now, *ahead; /* each is one of `both` */
    pxf_round_items both[2];

    pxf_gpu *gpu;
    bool asks_needs; /* of the chain's helpers */
    size_t most_files;
    uint64_t most_bytes;
    int32_t enough_jpegs; /* 0 if the CPU decodes them */
    pxf_gpu_jpeg *jpegs;
    pxf_queue *decoder; /* entered, while it holds the planes of `now`; else NULL */
} pxf_file_round;

/* For items that go to this GPU, or to the CPU given NULL. Close it even after a failure. */
pxf_status pxf_file_round_open(pxf_file_round *round, pxf_chain *chain, pxf_feed *feed,
                               pxf_gpu *gpu, pxf_error *error);

/* Replaces the items of `now` by the next ones; false if there are none. The feed gets failures.
 * The chain must have its own values meanwhile. */
bool pxf_file_round_next(pxf_file_round *round);
void pxf_file_round_close(pxf_file_round *round);

#endif
