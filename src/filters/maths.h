/* Short names for the graph's operations, and what several filters do to pictures. */
#ifndef PXF_FILTERS_MATHS_H
#define PXF_FILTERS_MATHS_H

#include "filters/filter.h"

#define PXF_UNARY(name, op)                                                                        \
    static inline pxf_value pxf_##name(pxf_graph *graph, pxf_value a)                              \
    {                                                                                              \
        return pxf_graph_op1(graph, PXF_OP_##op, a);                                               \
    }
#define PXF_BINARY(name, op)                                                                       \
    static inline pxf_value pxf_##name(pxf_graph *graph, pxf_value a, pxf_value b)                 \
    {                                                                                              \
        return pxf_graph_op2(graph, PXF_OP_##op, a, b);                                            \
    }

PXF_UNARY(abs, ABS)
PXF_UNARY(floor, FLOOR)
PXF_UNARY(sqrt, SQRT)
PXF_UNARY(exp2, EXP2)
PXF_UNARY(log2, LOG2)
PXF_BINARY(add, ADD)
PXF_BINARY(sub, SUB)
PXF_BINARY(mul, MUL)
PXF_BINARY(div, DIV)
PXF_BINARY(min, MIN)
PXF_BINARY(max, MAX)
PXF_BINARY(pow, POW)
PXF_BINARY(less, LESS)
PXF_BINARY(at_most, LESS_EQUAL)
PXF_BINARY(equal, EQUAL)

static inline pxf_value pxf_mad(pxf_graph *graph, pxf_value a, pxf_value b, pxf_value c)
{
    return pxf_graph_op3(graph, PXF_OP_MAD, a, b, c);
}

static inline pxf_value pxf_select(pxf_graph *graph, pxf_value test, pxf_value yes, pxf_value no)
{
    return pxf_graph_op3(graph, PXF_OP_SELECT, test, yes, no);
}

/* The numbers that these take are constants, so never live ones. */
pxf_value pxf_times(pxf_graph *graph, pxf_value a, double factor);
pxf_value pxf_plus(pxf_graph *graph, pxf_value a, double term);
pxf_value pxf_affine(pxf_graph *graph, pxf_value a, double factor, double term);
pxf_value pxf_raise(pxf_graph *graph, pxf_value a, double exponent);

/* NaN gives `low`. */
pxf_value pxf_clamp(pxf_graph *graph, pxf_value a, double low, double high);
pxf_value pxf_mix(pxf_graph *graph, pxf_value from, pxf_value to, pxf_value part);

/* `magnitude`, negated where `sign` is below 0. */
pxf_value pxf_with_sign(pxf_graph *graph, pxf_value magnitude, pxf_value sign);

/* The nearest number that is well inside a float's range. */
double pxf_finite(double number);

/* A live parameter's number. */
pxf_value pxf_live(const pxf_lowering *lowering, int32_t param);

/* For two parameters that each have one number for all colours, or one for each channel or band. */
bool pxf_step_is_by_channel(const pxf_step *step, int32_t first, int32_t second);

/* Fails unless their counts suit the picture, which three numbers make RGB. Sets `channels` to how
 * many of its channels take part: alpha does if it has a number of its own. */
pxf_status pxf_match_channels(const pxf_lowering *lowering, int32_t first, int32_t second,
                              int32_t *channels, pxf_error *error);
double pxf_channel_number(const pxf_lowering *lowering, int32_t param, int32_t channel);

/* Each colour channel becomes `curve` of itself; or itself times a gain. */
typedef pxf_value pxf_sample_curve(pxf_graph *graph, pxf_value sample);
void pxf_picture_map(const pxf_lowering *lowering, pxf_sample_curve *curve);
void pxf_picture_amplify(const pxf_lowering *lowering, pxf_value gain);

/* Multiplies three colours by a constant matrix; or by `first`, and then the inverse of `matrix`.
 */
void pxf_picture_mix(pxf_graph *graph, pxf_picture *picture, const pxf_homography *matrix);
void pxf_picture_unmix(pxf_graph *graph, pxf_picture *picture, const pxf_homography *matrix,
                       const pxf_homography *first);

/* The weighted sum of R, G and B, or a gray picture's sample. */
pxf_value pxf_picture_weigh(pxf_graph *graph, const pxf_picture *picture, const double weights[3]);
pxf_value pxf_picture_luma(pxf_graph *graph, const pxf_picture *picture);

/* A missing alpha is 1. */
pxf_value pxf_picture_alpha(pxf_graph *graph, const pxf_picture *picture);

void pxf_picture_to_gray(pxf_picture *picture, pxf_value gray);
void pxf_picture_to_rgb(pxf_picture *picture);
void pxf_picture_add_alpha(pxf_graph *graph, pxf_picture *picture);

/* Gives each of the two the colour and the alpha that the other has. */
void pxf_picture_share_channels(pxf_graph *graph, pxf_picture *one, pxf_picture *other);

/* Gives the picture the channels that a colour needs. */
void pxf_picture_make_room(pxf_graph *graph, pxf_picture *picture, const double rgba[4]);

/* The same for a colour parameter, and sets `channels` to that colour in the picture's order; to
 * zeros if it has no value. A mask gets its own fill. */
void pxf_picture_admit(const pxf_lowering *lowering, int32_t param,
                       float channels[PXF_MAX_CHANNELS]);

/* Weights colour by alpha, and takes that weight out again. */
void pxf_picture_premultiply(pxf_graph *graph, pxf_picture *picture);
void pxf_picture_unpremultiply(pxf_graph *graph, pxf_picture *picture);

void pxf_picture_move(const pxf_lowering *lowering, pxf_remap remap, int32_t width, int32_t height);

/* Applies a linear primitive to all channels, with colour weighted by alpha. */
void pxf_picture_filter(const pxf_lowering *lowering, const pxf_primitive *primitive, int32_t width,
                        int32_t height);

/* pxf_graph_keeps_idle_steps, for a step that would change nothing at all. YUV is better copied. */
bool pxf_keeps_idle_step(const pxf_lowering *lowering);

/* Refuses a result of this size if it is too large. */
pxf_status pxf_check_size(pxf_step *step, double width, double height, pxf_error *error);

#endif
