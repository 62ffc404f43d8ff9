/* Three planes from samples on a lattice. */
#include "cpu/primitives/primitives.h"

#include <string.h>

enum { CHANNELS = 3, SPARE_ROW = PXF_ROW_PADDING + 64 };

static size_t lattice_scratch(const pxf_cpu_node *node, pxf_rect rect)
{
    (void)node;
    (void)rect;
    return (size_t)CHANNELS * SPARE_ROW;
}

/* `count` results from (x, y) on. `rows` has those of the input around them, from the request's
 * first column on. */
static void interpolate(const pxf_cpu_node *node, const pxf_flow *flow, void *const *out,
                        const void *const *rows, ptrdiff_t skipped, const int32_t at[2],
                        size_t count)
{
    const pxf_lattice *lattice = node->params;
    const void *in[3];
    for (int32_t i = 0; i < 3; i++)
        in[i] = (const uint8_t *)rows[i - 1] +
                (skipped + PXF_LATTICE_RADIUS) * pxf_node_pixel_bytes(node);
    const int32_t other_row = (at[1] ^ lattice->first[1]) & 1;
    void *const ordered[] = {out[2 * other_row], out[1], out[2 - 2 * other_row]};
    flow->rows->lattice[node->coding.element](ordered, in,
                                              (at[0] ^ lattice->first[0] ^ other_row) & 1, count);
}

static void make_lattice(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    const pxf_rect rect = request->rect;
    const ptrdiff_t bytes = pxf_node_pixel_bytes(node);
    void *const spare[] = {request->scratch, request->scratch + SPARE_ROW,
                           request->scratch + 2 * SPARE_ROW};
    pxf_flow_around(flow, node, request);
    for (int32_t i = 0; i < rect.height; i++) {
        const int32_t y = pxf_lattice_inside(rect.y + i, node->height);
        const void *const *rows = request->taps + PXF_LATTICE_RADIUS + y - rect.y;
        void *const out[] = {pxf_request_row(request, 0, i), pxf_request_row(request, 1, i),
                             pxf_request_row(request, 2, i)};
        interpolate(node, flow, out, rows, 0, (int32_t[]){rect.x, y}, request->count);
        for (int32_t side = 0; side < 2; side++) {
            const int32_t x = side * (rect.width - 1);
            const int32_t from = pxf_lattice_inside(rect.x + x, node->width) - rect.x;
            const bool is_made = from >= 0 && from < rect.width;
            if (!is_made)
                interpolate(node, flow, spare, rows, from, (int32_t[]){rect.x + from, y}, 1);
            for (int32_t c = 0; from != x && c < CHANNELS; c++)
                memcpy((uint8_t *)out[c] + x * bytes,
                       is_made ? (uint8_t *)out[c] + from * bytes : spare[c], (size_t)bytes);
        }
    }
}

static const pxf_node_ops lattice_type = {.make = make_lattice, .scratch = lattice_scratch};

static void lower_lattice(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                          pxf_precision precision)
{
    pxf_signals mosaic = {1, {signals->channel[0]}};
    /* Means of codes are rounded, so they serve only as the result's own. */
    if (!pxf_coding_equal(signals->channel[0].node->coding, pxf_coding_for(precision.codes)))
        mosaic.channel[0] = pxf_build_convert(build, mosaic.channel[0], pxf_coding_for(0));
    const pxf_lattice *lattice = &stage->primitive.lattice;
    pxf_cpu_node *node =
        pxf_build_window(build, &lattice_type, &mosaic, PXF_LATTICE_RADIUS, PXF_LATTICE_RADIUS,
                         PXF_EDGE_CLAMP, pxf_build_copy(build, lattice, 1, sizeof *lattice));
    node->planes = CHANNELS;
    node->cost = 4;
    pxf_signals_from(signals, node);
}

static pxf_stage_numerics lattice_numerics(const pxf_pass *pass, const pxf_stage *stage)
{
    (void)pass;
    (void)stage;
    return (pxf_stage_numerics){.input_format = PXF_INPUT_NARROW, .is_exact = true};
}

const pxf_cpu_primitive pxf_cpu_lattice = {lower_lattice, lattice_numerics, NULL};
