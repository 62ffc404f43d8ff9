/* Runs a chain so that its result is what a writer takes, whatever shape each frame has. */
#ifndef PXF_VIDEO_FITTER_H
#define PXF_VIDEO_FITTER_H

#include "video/stream.h"

#include <pixfuse/chain.h>

/* Set `chain`, which it takes over, and `writer`. One thread at a time. */
typedef struct pxf_fitter {
    pxf_chain *chain;
    const pxf_frame_writer *writer;
    pxf_chain *extended; /* with the steps that fit the result, if it needs any */
    pxf_image input, output;
    pxf_image field_chroma[2]; /* of interlaced 4:2:0, going in and coming out */
    pxf_ratio aspect;          /* of the input */
    bool rescaled;             /* the result's size is not the writer's */
} pxf_fitter;

/* Sets `output` for this frame's shape. Costs nothing unless that has changed. */
pxf_status pxf_fitter_prepare(pxf_fitter *fitter, const pxf_frame *frame, pxf_error *error);

/* From a frame that it was prepared for, into an image of the shape `output`. */
pxf_status pxf_fitter_run(pxf_fitter *fitter, const pxf_image *input, const pxf_image *output,
                          const pxf_run_options *options, pxf_error *error);

pxf_chain *pxf_fitter_chain(const pxf_fitter *fitter);
void pxf_fitter_free(pxf_fitter *fitter);

/* The result's shape as if the input were RGB, so that it tells whether the result is gray. */
pxf_status pxf_chain_packed_output(pxf_chain *chain, const pxf_image *input, pxf_image *result,
                                   pxf_error *error);

/* Puts steps at the chain's start that turn the source's frames upright; and with `back`, steps at
 * its end that turn the result to the stored orientation again. */
pxf_status pxf_chain_turn(pxf_chain *chain, const pxf_video_info *source, bool back,
                          pxf_error *error);

#endif
