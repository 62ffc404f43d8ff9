/* The rules of propagation, as code. It finds these defined:
 *
 *   width, height, pitch  of the image; the last is its width, rounded up to whole groups
 *   left, top             the corner of the group's square, whose SIDE is shared among ITEMS; heavy
 *                         steps have none
 *   place, places         the item's number among all that work on the image, and their count
 *   WORD(i)               the counters, which an iteration may write
 *   CODES(x, y)           the word among them that has this pixel's byte of the input
 *   spare                 the first word after those
 *   IN_REGISTERS          goes before a loop whose arrays should stay in registers
 *   RESULT(y, i)          in the summary, word i of a row of the slot */
#ifndef PXF_GPU_GEN_PRIMITIVES_PROPAGATE_H
#define PXF_GPU_GEN_PRIMITIVES_PROPAGATE_H

#include <stddef.h>
#include <stdint.h>

enum { PXF_PROPAGATION_SIDE = 64, PXF_PROPAGATION_STEPS = 3 };

typedef struct pxf_propagation_step {
    const char *code;
    int32_t launches;
} pxf_propagation_step;

typedef struct pxf_propagation_code {
    size_t (*spare_words)(size_t pitch, size_t height);
    int32_t row_turns; /* of loops for each pixel of a square, and each row of the image, at most */
    const char *common, *summary;
    /* Each list is one kernel, so that the registers of one do not keep items of the other out. */
    pxf_propagation_step early[PXF_PROPAGATION_STEPS], heavy[PXF_PROPAGATION_STEPS],
        late[PXF_PROPAGATION_STEPS];
} pxf_propagation_code;

extern const pxf_propagation_code pxf_reach_code, pxf_distance_code;

#endif
