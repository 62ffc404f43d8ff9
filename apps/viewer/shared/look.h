/* How a picture's samples become the colours of an sRGB screen: a table of linear light. Between
 * its nodes a sample is weighted by the light of its gray, which is exact for a profile that is
 * curves and a matrix. */
#ifndef VIEW_LOOK_H
#define VIEW_LOOK_H

#include <pixfuse/pixfuse.h>

/* It takes fine codes, which are four to each of 8 bits. */
enum { VIEW_FINE_TOP = 1020, VIEW_LOOK_CELL = 34, VIEW_LOOK_NODES = 31 };

typedef struct view_look {
    float weights[VIEW_FINE_TOP + 1];                                    /* of the node above */
    float nodes[VIEW_LOOK_NODES * VIEW_LOOK_NODES * VIEW_LOOK_NODES][4]; /* red varies fastest */
} view_look;

/* For g_free; NULL if the codes can be shown as they are. With `curved`, they are those that sRGB's
 * curve gives to linear samples. */
pxf_status view_look_create(const pxf_colours *colours, bool curved, view_look **look,
                            pxf_error *error);

/* Replaces three fine codes of each pixel by those of 8 bits. */
void view_look_apply(const view_look *look, uint16_t (*pixels)[4], int32_t count);

enum { VIEW_CURVE_STEPS = 8192 };

/* The 8-bit sRGB code of each of VIEW_CURVE_STEPS + 1 linear values. */
const uint8_t *view_srgb_curve(void);

#endif
