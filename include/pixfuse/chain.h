/* Chains: parse once, run many times. One thread at a time may use a chain; clone it for more. */
#ifndef PIXFUSE_CHAIN_H
#define PIXFUSE_CHAIN_H

#include <pixfuse/describe.h>
#include <pixfuse/device.h>

typedef struct pxf_chain pxf_chain;

typedef struct pxf_chain_options {
    size_t size;
    const char *directory; /* what relative file names start from; NULL: the current folder */
    const char *root;      /* read files under this folder as if it were "/"; NULL: none */
} pxf_chain_options;

/* `device` may be NULL for the default one. Empty text converts and nothing else. */
PXF_API pxf_status pxf_chain_create(pxf_device *device, const char *text,
                                    const pxf_chain_options *options, pxf_chain **chain,
                                    pxf_error *error);

/* The same steps, values and bound images, on `device` or, given NULL, on the same device. */
PXF_API pxf_status pxf_chain_clone(const pxf_chain *chain, pxf_device *device, pxf_chain **clone,
                                   pxf_error *error);

/* Waits for its runs. Accepts NULL. */
PXF_API void pxf_chain_destroy(pxf_chain *chain);

/* Valid while the chain is; do not close it. */
PXF_API pxf_device *pxf_chain_device(const pxf_chain *chain);

/* --- Running --- */

/* Sets `output` to the shape of the result for an input of this shape, with no pixels. Its type is
 * the input's, or PXF_F32 if the result is standardised. */
PXF_API pxf_status pxf_chain_output(pxf_chain *chain, const pxf_image *input, pxf_image *output,
                                    pxf_error *error);

/* `output` has the result's size, any sample type, and any layout with room for the result's
 * colour and alpha. Each image may be on the host or on the chain's device, and they may overlap.
 * An input with no pixels stands for opaque black of its shape. */
PXF_API pxf_status pxf_chain_run(pxf_chain *chain, const pxf_image *input, const pxf_image *output,
                                 pxf_error *error);

/* A parameter's value for one call: the chain keeps its own. In a batch it may differ by item. */
typedef struct pxf_override {
    const char *key;       /* "filter.parameter", "index.parameter" or a variable's name */
    size_t count;          /* 1, or in a batch one for each item */
    const double *numbers; /* `count` values; a choice is given by its index */
    size_t length;         /* the numbers in each value, if it is a list or a colour; else 0 */
    const char *const
        *texts;  /* in place of `numbers`: `count` values as pxf_chain_set_text takes */
    size_t rows; /* if each value is a matrix, its rows; else 0 */
} pxf_override;

/* A named picture that a run makes besides its output. */
typedef struct pxf_result {
    const char *name;
    const pxf_image *images; /* one, or in a batch one for each item; none overlaps another image */
} pxf_result;

typedef struct pxf_run_options {
    size_t size;
    double time; /* seconds, for arithmetic in values, `expr` and kernels */
    int64_t frame;
    /* A tile: `input` is the part at (input_x, input_y) of an image of full_width by full_height,
     * and `output` the part of the result at (output_x, output_y). See pxf_chain_needs. */
    int32_t full_width, full_height;
    int32_t input_x, input_y, output_x, output_y;
    uint64_t pixels_to_come; /* input pixels that later runs will bring; "auto" counts them */
    bool no_wait;            /* with both images on a GPU, return at once: see pxf_chain_wait */
    bool time_passes;        /* wait for each pass, and record its time for pxf_chain_pass */
    const pxf_override *values;
    size_t value_count;
    /* On a CUDA device: the stream to put the commands into, or NULL for the chain's own. With
     * `no_wait` a graph may capture the run, and then keeps all that it needs but the images. */
    void *stream;
    /* `random` and `chance` draw by the seed and the image's index. With NULL each run draws
     * afresh, each tile too; until a run, questions about the result assume that run's draws. */
    const uint64_t *seed;
    uint64_t index;
    const char *picture;       /* the name of the picture that the output gets; NULL: the result */
    const pxf_result *results; /* not for a tile */
    size_t result_count;
    /* Asked often, from any thread: every few rows on the CPU, and between a GPU's passes. Once it
     * is true it must stay so, and the run fails as CANCELLED with its output half written. */
    bool (*cancelled)(void *user);
    void *user;
} pxf_run_options;

/* pxf_chain_output for a run with these options, which may change the result's shape. */
PXF_API pxf_status pxf_chain_output_with(pxf_chain *chain, const pxf_image *input,
                                         const pxf_run_options *options, pxf_image *output,
                                         pxf_error *error);

PXF_API pxf_status pxf_chain_run_with(pxf_chain *chain, const pxf_image *input,
                                      const pxf_image *output, const pxf_run_options *options,
                                      pxf_error *error);

/* Waits for the runs that were started with `no_wait`. */
PXF_API pxf_status pxf_chain_wait(pxf_chain *chain, pxf_error *error);

/* Sets `needed` to the part of an input of this shape that the part `wanted` of the result is made
 * from; it may be empty. `whole_step`, if not NULL, gets the name of a filter that needs the whole
 * image at once, or NULL if there is none. */
PXF_API pxf_status pxf_chain_needs(pxf_chain *chain, const pxf_image *input, pxf_rect wanted,
                                   pxf_rect *needed, const char **whole_step, pxf_error *error);
PXF_API pxf_status pxf_chain_needs_with(pxf_chain *chain, const pxf_image *input,
                                        const pxf_run_options *options, pxf_rect wanted,
                                        pxf_rect *needed, const char **whole_step,
                                        pxf_error *error);

/* --- Plans --- */

/* Owned by the chain, and valid until it is next changed, planned or run. Members may be added at
 * its end. */
typedef struct pxf_pass_info {
    const pxf_device_info *device;
    const char *steps;  /* the filters that take part: "$glow = threshold | blur; blend" */
    const char *stages; /* its primitives, one on each line */
    const char *reason; /* why the pass ends where it does */
    const char *source; /* the generated code, after pxf_chain_plan; else NULL */
    int32_t width, height;
    uint64_t bytes_read, bytes_written;
    double milliseconds;         /* after a run with `time_passes`; else 0 */
    const int32_t *step_indices; /* of `steps` */
    const int32_t *passes_read;  /* the earlier ones whose results it takes */
    int32_t step_count, passes_read_count;
} pxf_pass_info;

/* Plans a run between these shapes without running it. `output` may be NULL for the default. */
PXF_API pxf_status pxf_chain_plan(pxf_chain *chain, const pxf_image *input, const pxf_image *output,
                                  pxf_error *error);
PXF_API pxf_status pxf_chain_plan_with(pxf_chain *chain, const pxf_image *input,
                                       const pxf_image *output, const pxf_run_options *options,
                                       pxf_error *error);

/* A pass of the latest plan or run; NULL past the end. */
PXF_API const pxf_pass_info *pxf_chain_pass(pxf_chain *chain, int32_t index);

/* --- Steps and values. Steps count from 0, through all statements. A call that fails changes
 * nothing. --- */

PXF_API int32_t pxf_chain_length(const pxf_chain *chain);

/* NULL past the end. A step's parameters include those that its `expr` or kernel declares, and
 * their descriptions are valid until the chain is next changed. */
PXF_API const pxf_filter_info *pxf_chain_filter(const pxf_chain *chain, int32_t step);
PXF_API const pxf_param_info *pxf_chain_param(const pxf_chain *chain, int32_t step, int32_t index);

PXF_API pxf_status pxf_chain_set(pxf_chain *chain, int32_t step, const char *name, double value,
                                 pxf_error *error);

/* `value` is chain text, such as "bt709" or "[1, 0, 0]"; NULL goes back to the default. A file's
 * name is taken as pxf_chain_get_text gives it: from the current folder, not from `directory`. */
PXF_API pxf_status pxf_chain_set_text(pxf_chain *chain, int32_t step, const char *name,
                                      const char *value, pxf_error *error);

/* A value as chain text, for pxf_free; NULL for an unknown name or a value that is not set. */
PXF_API char *pxf_chain_get_text(const pxf_chain *chain, int32_t step, const char *name);

/* Writes up to `capacity` of a value's numbers (a colour has 4) and returns how many it has. */
PXF_API int32_t pxf_chain_get(const pxf_chain *chain, int32_t step, const char *name,
                              double *numbers, int32_t capacity);

/* Inserts the steps of `text` before `step`; pxf_chain_length appends. `directory` may be NULL. A
 * text that names pictures, or starts from one, has the picture at that place as its `$input`. */
PXF_API pxf_status pxf_chain_insert(pxf_chain *chain, int32_t step, const char *text,
                                    const char *directory, pxf_error *error);

/* One step, or all for -1, as text that gives the same result. For pxf_free; NULL without memory.
 */
PXF_API char *pxf_chain_text(const pxf_chain *chain, int32_t step);

/* Binds `$name`. The descriptor is copied; the pixels are read in every run, so must outlive it. */
PXF_API pxf_status pxf_chain_bind(pxf_chain *chain, const char *name, const pxf_image *image,
                                  pxf_error *error);

/* Says which file the input came from, for `text`'s {name}; NULL for none. The path is copied. A
 * job and a batch's files have their own. */
PXF_API pxf_status pxf_chain_set_path(pxf_chain *chain, const char *path, pxf_error *error);

/* The absolute path of a file that the chain has read: a table, an image, a kernel or an include.
 * NULL past the end. Each is read once: make a new chain to see a change. */
PXF_API const char *pxf_chain_file(const pxf_chain *chain, int32_t index);

#endif
