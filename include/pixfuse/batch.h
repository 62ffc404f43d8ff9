/* Batches: many images of any sizes, each with its own values, through one chain in one call. */
#ifndef PIXFUSE_BATCH_H
#define PIXFUSE_BATCH_H

#include <pixfuse/chain.h>

/* One input: a file if `path` is set, an encoded file in memory if `bytes` is, else `image`. */
typedef struct pxf_item {
    pxf_image image;
    const char *path;
    const void *bytes;
    size_t byte_count;
} pxf_item;

/* What a `$name` stands for during one batch. */
typedef struct pxf_batch_input {
    const char *name;
    const pxf_image *images;
    size_t count; /* 1 for all items, or one for each */
} pxf_batch_input;

/* Who decodes a batch's JPEG files. */
typedef enum pxf_decoding {
    /* On a CUDA device, nvJPEG takes the baseline files if it is installed. Its pixels differ a
     * little from those of libjpeg, which takes all others. */
    PXF_DECODE_AUTO = 0,
    PXF_DECODE_CPU = 1,
} pxf_decoding;

typedef struct pxf_batch {
    size_t size;
    const pxf_item *items;
    size_t count;
    const pxf_override *values;
    size_t value_count;
    const pxf_batch_input *inputs;
    size_t input_count;
    double time; /* as in pxf_run_options, for every item */
    int64_t frame;
    /* Where a long list is given in parts: the index of this part's first item,
     * and the input pixels of the later parts, which "auto" counts. */
    size_t first_index;
    uint64_t pixels_to_come;
    uint64_t max_pixels; /* of a file; 0: PXF_DEFAULT_MAX_PIXELS */
    /* If not NULL, a file that cannot be read is logged and passed over, and its output holds
     * nothing of use. Each item's entry says whether that happened. Other failures still fail. */
    bool *skipped;
    /* Files come upright and in this layout, whatever they hold: PXF_RGB, PXF_BGR, PXF_RGBA,
     * PXF_BGRA, PXF_GRAY or PXF_GRAY_ALPHA. A notice says if that drops a file's alpha, which a
     * chain that starts with `flatten` gets all the same. */
    pxf_layout file_layout;
    bool no_wait; /* with all images on a GPU, return at once: see pxf_chain_wait */
    void *stream; /* as in pxf_run_options */
    pxf_decoding decode;
    /* As in pxf_run_options. An item's index is `first_index` plus its place in `items`. */
    const uint64_t *seed;
    const char *picture;
    const pxf_result *results;
    size_t result_count;
} pxf_batch;

/* Sets each of `outputs` to the shape of its item's result, as pxf_chain_output does, or to zero
 * for an item that is skipped. It reads only the headers of files. */
PXF_API pxf_status pxf_chain_batch_outputs(pxf_chain *chain, const pxf_batch *batch,
                                           pxf_image *outputs, pxf_error *error);

/* Runs each item into its own of `outputs`, with the result that pxf_chain_run would give. An
 * output may overlap its own item, but no other. The device's threads decode files and take whole
 * items; a GPU gets one launch for each pass and each kind of item. Memory does not grow with the
 * count. A chain with `previous` takes the items as frames, one after another.
 *
 * On failure the message names the first item that fails, and no output is to be trusted. */
PXF_API pxf_status pxf_chain_run_batch(pxf_chain *chain, const pxf_batch *batch,
                                       const pxf_image *outputs, pxf_error *error);

#endif
