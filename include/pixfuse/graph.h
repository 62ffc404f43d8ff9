/* Chains as graphs: their variables, their named pictures, and their memory of the last frame.
 * A picture's name is given with or without its "$". */
#ifndef PIXFUSE_GRAPH_H
#define PIXFUSE_GRAPH_H

#include <pixfuse/chain.h>

/* In place of a step's index, it stands for the chain's variables: pxf_chain_param lists them, and
 * pxf_chain_set, _set_text, _get and _get_text take their names. */
#define PXF_VARIABLES (-2)

/* One statement. The chain owns it until it is next changed. Members may be added at its end. */
typedef struct pxf_picture_info {
    const char *name;  /* "$glow"; NULL for the last, which is the chain's result */
    const char *start; /* the picture that it starts from, as chain text; NULL for the input */
    int32_t first_step, step_count;
} pxf_picture_info;

/* The statements that make pictures, in the text's order. NULL past the end. */
PXF_API const pxf_picture_info *pxf_chain_picture(const pxf_chain *chain, int32_t index);

/* A place where a statement reads another picture. Members may be added at its end. */
typedef struct pxf_read_info {
    const char *name;  /* "$glow", "$input", or a file's path */
    int32_t statement; /* the index of the one that reads it */
    int32_t step;      /* -1 if the statement starts from it */
    const char *param; /* the step's; else NULL */
    bool previous;     /* it is read as it was one frame ago */
    bool unknown;      /* a name that the chain does not define, and so must be bound */
} pxf_read_info;

/* In the text's order, and valid until the chain is next changed. NULL past the end. */
PXF_API const pxf_read_info *pxf_chain_read(const pxf_chain *chain, int32_t index);

/* Fails, with a caret, on the first name that is not defined, not bound, and not among `promised`,
 * which ends with NULL and may be NULL. A run finds only those that its result needs. */
PXF_API pxf_status pxf_chain_check_names(pxf_chain *chain, const char *const *promised,
                                         pxf_error *error);

/* Makes a named picture the chain's result for good. The steps of the last statement go. */
PXF_API pxf_status pxf_chain_select(pxf_chain *chain, const char *name, pxf_error *error);

/* What a result, and even its size, may depend on besides the images and the values. */
typedef enum pxf_use {
    PXF_USES_DRAWS = 1,    /* `random` or `chance` */
    PXF_USES_CLOCK = 2,    /* arithmetic in a value reads `time` or `frame` */
    PXF_USES_PREVIOUS = 4, /* so each whole run is a frame, and frames must come in order */
} pxf_use;

/* A bit for each that the chain's text has. */
PXF_API uint32_t pxf_chain_uses(const pxf_chain *chain);

/* Forgets the last frame, as after a seek. A clone starts so, and an input of another size forgets
 * too. */
PXF_API void pxf_chain_reset(pxf_chain *chain);

/* Replaces the chain's memory of the last frame by a copy of another's, whose runs it waits for.
 * The two may differ in their steps and devices. After a failure the chain remembers nothing. */
PXF_API pxf_status pxf_chain_copy_memory(pxf_chain *chain, pxf_chain *other, pxf_error *error);

#endif
