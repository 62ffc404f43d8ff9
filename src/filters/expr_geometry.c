#include "filters/expr_geometry.h"

#include "filters/maths.h"

#define NUMBER(number) pxf_graph_const(g, number)

static pxf_value dot(pxf_graph *g, const pxf_value *a, const pxf_value *b, int32_t size)
{
    pxf_value sum = pxf_mul(g, a[0], b[0]);
    for (int32_t k = 1; k < size; k++)
        sum = pxf_mad(g, a[k], b[k], sum);
    return sum;
}

int32_t pxf_whole_dot(pxf_graph *g, const pxf_vector_operands *in, pxf_value *out)
{
    *out = dot(g, in->part[0], in->part[1], in->size);
    return 1;
}

int32_t pxf_whole_length(pxf_graph *g, const pxf_vector_operands *in, pxf_value *out)
{
    *out = pxf_sqrt(g, dot(g, in->part[0], in->part[0], in->size));
    return 1;
}

int32_t pxf_whole_distance(pxf_graph *g, const pxf_vector_operands *in, pxf_value *out)
{
    pxf_vector_operands gap = {.size = in->size};
    for (int32_t k = 0; k < in->size; k++)
        gap.part[0][k] = pxf_sub(g, in->part[0][k], in->part[1][k]);
    return pxf_whole_length(g, &gap, out);
}

/* GLSL leaves it open for no length at all. Black pixels are common, so that gives 0. */
int32_t pxf_whole_normalize(pxf_graph *g, const pxf_vector_operands *in, pxf_value *out)
{
    pxf_value length;
    pxf_whole_length(g, in, &length);
    const pxf_value divisor = pxf_select(g, length, length, NUMBER(1));
    for (int32_t k = 0; k < in->size; k++)
        out[k] = pxf_div(g, in->part[0][k], divisor);
    return in->size;
}

int32_t pxf_whole_cross(pxf_graph *g, const pxf_vector_operands *in, pxf_value *out)
{
    const pxf_value *a = in->part[0], *b = in->part[1];
    for (int32_t k = 0; k < 3; k++) {
        const int32_t next = (k + 1) % 3, last = (k + 2) % 3;
        const pxf_value forward = pxf_mul(g, a[next], b[last]);
        out[k] = pxf_sub(g, forward, pxf_mul(g, a[last], b[next]));
    }
    return 3;
}

int32_t pxf_whole_reflect(pxf_graph *g, const pxf_vector_operands *in, pxf_value *out)
{
    const pxf_value *ray = in->part[0], *normal = in->part[1];
    const pxf_value along = pxf_times(g, dot(g, normal, ray, in->size), -2);
    for (int32_t k = 0; k < in->size; k++)
        out[k] = pxf_mad(g, normal[k], along, ray[k]);
    return in->size;
}

int32_t pxf_whole_refract(pxf_graph *g, const pxf_vector_operands *in, pxf_value *out)
{
    const pxf_value *ray = in->part[0], *normal = in->part[1], ratio = in->part[2][0];
    const pxf_value cosine = dot(g, normal, ray, in->size);
    const pxf_value less_one = pxf_mad(g, cosine, cosine, NUMBER(-1));
    const pxf_value square = pxf_mad(g, pxf_mul(g, ratio, ratio), less_one, NUMBER(1));
    const pxf_value along = pxf_mad(g, ratio, cosine, pxf_sqrt(g, square));
    const pxf_value reflected = pxf_less(g, square, NUMBER(0));
    for (int32_t k = 0; k < in->size; k++) {
        const pxf_value straight = pxf_mul(g, ratio, ray[k]);
        const pxf_value bent = pxf_sub(g, straight, pxf_mul(g, along, normal[k]));
        out[k] = pxf_select(g, reflected, NUMBER(0), bent);
    }
    return in->size;
}

int32_t pxf_whole_faceforward(pxf_graph *g, const pxf_vector_operands *in, pxf_value *out)
{
    const pxf_value faces = pxf_less(g, dot(g, in->part[2], in->part[1], in->size), NUMBER(0));
    for (int32_t k = 0; k < in->size; k++)
        out[k] = pxf_select(g, faces, in->part[0][k], pxf_times(g, in->part[0][k], -1));
    return in->size;
}

int32_t pxf_whole_any(pxf_graph *g, const pxf_vector_operands *in, pxf_value *out)
{
    *out = NUMBER(0);
    for (int32_t k = 0; k < in->size; k++)
        *out = pxf_select(g, in->part[0][k], NUMBER(1), *out);
    return 1;
}

int32_t pxf_whole_all(pxf_graph *g, const pxf_vector_operands *in, pxf_value *out)
{
    *out = NUMBER(1);
    for (int32_t k = 0; k < in->size; k++)
        *out = pxf_select(g, in->part[0][k], *out, NUMBER(0));
    return 1;
}

int32_t pxf_whole_equal(pxf_graph *g, const pxf_vector_operands *in, pxf_value *out)
{
    *out = NUMBER(1);
    for (int32_t k = 0; k < in->size; k++)
        *out = pxf_mul(g, *out, pxf_equal(g, in->part[0][k], in->part[1][k]));
    return 1;
}

int32_t pxf_whole_unequal(pxf_graph *g, const pxf_vector_operands *in, pxf_value *out)
{
    pxf_whole_equal(g, in, out);
    *out = pxf_sub(g, NUMBER(1), *out);
    return 1;
}
