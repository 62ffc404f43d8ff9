/* Turns whole pictures into GIF frames: a rectangle of what has changed, in a palette of its own.
 */
#ifndef PXF_FORMATS_MODULES_GIF_FRAMES_H
#define PXF_FORMATS_MODULES_GIF_FRAMES_H

#include "formats/modules/gif.h"
#include "formats/modules/palette.h"

/* In pictures here a pixel is 0 if transparent, and else this plus its colour. */
#define PXF_GIF_SOLID UINT32_C(0xff000000)

/* Large. Start from zero, and set the members up to `errors`. */
typedef struct pxf_gif_framer {
    int32_t width, height;
    uint32_t *shown;      /* what a player has on its screen; NULL for a still picture */
    uint8_t *indices;     /* one for each pixel of the screen; the frame's are in its rectangle */
    int32_t (*errors)[3]; /* two rows of `width` + 2 */
    bool declares_alpha;  /* the first frame gets a transparent index, if that costs no exactness */

    pxf_gif_frame frame;
    pxf_palette palette; /* of the frame. A transparent index comes after its colours. */
    pxf_palette global;  /* the first frame's */
    bool uses_global;
    bool approximated; /* the frame has more colours than its palette */
    int64_t frames;

    pxf_census census;
    pxf_palette_search search;
} pxf_gif_framer;

/* Makes the frame that turns the screen into `wanted`, and whose disposal bares what is transparent
 * in `next`. `before` was the last call's `wanted`. Either of those two may be NULL. */
void pxf_gif_frame_make(pxf_gif_framer *framer, const uint32_t *before, const uint32_t *wanted,
                        const uint32_t *next);

#endif
