/* Runs a chain so that its result is what a writer takes, whatever shape each frame has. */
#ifndef PXF_VIDEO_FITTER_H
#define PXF_VIDEO_FITTER_H

#include "video/stream.h"

#include <pixfuse/chain.h>

/* Set `chain`, which it takes over, and `writer`. One thread at a time. */
typedef struct pxf_fitter {
    pxf_chain *chain;
    const pxf_frame_writer *writer;
    pxf_image output;
    pxf_image field_chroma[2]; /* of interlaced 4:2:0, going in and coming out */
    /* Steps are added to the chain itself, so that it keeps its memory and its programs. They stay,
     * and do nothing to a result that does not need them. */
    bool flattens, grays;
    int32_t framing;  /* the step after the one that scales; 0 if there is none yet */
    pxf_ratio aspect; /* of the input, as that step has it */
    int32_t
        misfit[2]; /* the size of this frame's result, if it is the first not to be the writer's */
} pxf_fitter;

/* Sets `output` for this frame's shape and for a run with these options, which may be NULL. */
pxf_status pxf_fitter_prepare(pxf_fitter *fitter, const pxf_frame *frame,
                              const pxf_run_options *options, pxf_error *error);

/* From a frame that it was prepared for, into an image of the shape `output`. */
pxf_status pxf_fitter_run(pxf_fitter *fitter, const pxf_image *input, const pxf_image *output,
                          const pxf_run_options *options, pxf_error *error);

void pxf_fitter_free(pxf_fitter *fitter);

/* The result's shape as if the input were RGB, so that it tells whether the result is gray. */
pxf_status pxf_chain_packed_output(pxf_chain *chain, const pxf_image *input,
                                   const pxf_run_options *options, pxf_image *result,
                                   pxf_error *error);

/* Puts steps at the chain's start that turn the source's frames upright; and with `back`, steps at
 * its end that turn the result to the stored orientation again. */
pxf_status pxf_chain_turn(pxf_chain *chain, const pxf_video_info *source, bool back,
                          pxf_error *error);

#endif
