/* Extremes of a window that is not a rectangle. From its sides inward its columns grow taller, so
 * each height is folded once, from the one before, and the result from those at their offsets. */
#include "cpu/primitives/primitives.h"

static size_t level_pitch(const pxf_cpu_node *node, int32_t width)
{
    return pxf_row_pitch((width + (size_t)2 * node->radius[0]) * pxf_node_pixel_bytes(node));
}

/* A row for each height between the least and the greatest. */
static size_t morph_scratch(const pxf_cpu_node *node, pxf_rect rect)
{
    const pxf_morph *morph = node->params;
    size_t levels = 0;
    for (int32_t y = 1; y <= morph->radius; y++)
        levels += morph->reach[y] > (y < morph->radius ? morph->reach[y + 1] : 0);
    return levels * level_pitch(node, rect.width);
}

/* `centre` is the middle one of the window's rows, which begin a radius to the left. */
static void make_row(const pxf_cpu_node *node, const pxf_flow *flow, const pxf_row_request *request,
                     void *out, const void *const *centre, const void **room)
{
    const pxf_morph *morph = node->params;
    const int32_t radius = morph->radius;
    const ptrdiff_t pixel = pxf_node_pixel_bytes(node);
    void (*const fold)(void *, const void *const *, int32_t, size_t) =
        flow->rows->fold[morph->combine == PXF_COMBINE_MIN ? PXF_FOLD_MIN : PXF_FOLD_MAX]
                        [node->coding.element];
    const void **rows = room, **columns = room + 2 * radius + 1;
    const uint8_t *level = *centre;
    uint8_t *next = request->scratch;
    int32_t count = 0, y = 1;
    for (int32_t x = radius; x > 0; x--) {
        const ptrdiff_t start = (radius - x) * pixel;
        int32_t taps = 0;
        rows[taps++] = level + start;
        for (; y <= radius && morph->reach[y] >= x; y++) {
            rows[taps++] = (const uint8_t *)centre[-y] + start;
            rows[taps++] = (const uint8_t *)centre[y] + start;
        }
        if (taps > 1) {
            fold(next + start, rows, taps, request->count + (size_t)2 * x * node->step);
            level = next;
            next += level_pitch(node, request->rect.width);
        }
        columns[count++] = level + start;
        columns[count++] = level + (radius + x) * pixel;
    }
    /* The middle column is read once, so its further rows need no level. */
    columns[count++] = level + radius * pixel;
    for (; y <= radius; y++) {
        columns[count++] = (const uint8_t *)centre[-y] + radius * pixel;
        columns[count++] = (const uint8_t *)centre[y] + radius * pixel;
    }
    fold(out, columns, count, request->count);
}

static void make_morph(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    const int32_t held = pxf_flow_around(flow, node, request);
    for (int32_t plane = 0; plane < node->planes; plane++)
        for (int32_t y = 0; y < request->rect.height; y++)
            make_row(node, flow, request, pxf_request_row(request, plane, y),
                     request->taps + plane * held + y + node->radius[1],
                     request->taps + node->planes * held);
}

static const pxf_node_ops morph_type = {.make = make_morph, .scratch = morph_scratch};

static void lower_morph(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                        pxf_precision precision)
{
    (void)precision;
    const pxf_morph *morph = pxf_build_copy(build, &stage->primitive.morph, 1, sizeof *morph);
    pxf_cpu_node *node = pxf_build_window(build, &morph_type, signals, morph->radius, morph->radius,
                                          morph->edge, morph);
    node->tap_count = 6 * morph->radius + 2;
    node->cost = (float)(pxf_element_bytes(node->coding.element) * (morph->radius + 1));
    pxf_signals_from(signals, node);
}

static pxf_stage_numerics morph_numerics(const pxf_pass *pass, const pxf_stage *stage)
{
    (void)pass;
    (void)stage;
    return (pxf_stage_numerics){
        .input_format = PXF_INPUT_NARROW, .selects = true, .is_exact = true};
}

const pxf_cpu_primitive pxf_cpu_morph = {lower_morph, morph_numerics, NULL};
