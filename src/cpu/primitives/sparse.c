/* A shrink of bytes with two taps along each axis, which skips the pixels between them. */
#include "cpu/lower/gains.h"
#include "cpu/network/source.h"
#include "cpu/primitives/resample.h"

/* From this ratio on it is faster than summing rows: for pixels of 1 or 2 samples, and of more. */
static const double LEAST_RATIO[] = {2.5, 1.5};

typedef struct sparse_resampler {
    pxf_filter_bank bank[2];
    pxf_gain gains[PXF_MAX_CHANNELS];
    pxf_packing packing;
} sparse_resampler;

static pxf_rect sparse_needs(const pxf_cpu_node *node, pxf_rect rect)
{
    const sparse_resampler *self = node->params;
    pxf_bank_cover(&self->bank[0], &rect.x, &rect.width);
    pxf_bank_cover(&self->bank[1], &rect.y, &rect.height);
    return rect;
}

/* The length of the tile's offsets, and of each of its two rows of weights. */
static size_t table_length(pxf_rect rect)
{
    return pxf_round_up(rect.width, PXF_MAX_LANES);
}

static size_t sparse_scratch(const pxf_cpu_node *node, pxf_rect rect)
{
    (void)node;
    return 3 * table_length(rect) * sizeof(float);
}

static float weight_of(const pxf_filter_bank *bank, int32_t result, int32_t tap)
{
    return tap < bank->taps ? bank->weights[(size_t)result * bank->taps + tap] : 0;
}

static void list_taps(const pxf_cpu_node *node, const pxf_row_request *request, int32_t left)
{
    const pxf_filter_bank *bank = node->params;
    const size_t length = table_length(request->rect);
    for (size_t i = 0; i < length; i++) {
        const int32_t x = request->rect.x + PXF_MIN((int32_t)i, request->rect.width - 1);
        ((int32_t *)request->scratch)[i] = (bank->first[x] - left) * node->inputs->node->step;
        for (int32_t tap = 0; tap < 2; tap++)
            ((float *)request->scratch)[(1 + tap) * length + i] = weight_of(bank, x, tap);
    }
}

static void make_sparse(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    const sparse_resampler *self = node->params;
    const pxf_filter_bank *down = &self->bank[1];
    const pxf_cpu_node *input = node->inputs->node;
    const int32_t left = sparse_needs(node, request->rect).x, step = input->step;
    int32_t *state = &flow->rings[node->index].state;
    if (*state == PXF_NO_ROW)
        list_taps(node, request, left);
    *state = 0;
    const float *table = (const float *)request->scratch;
    const size_t length = table_length(request->rect);
    pxf_sparse sparse = {.offsets = (const int32_t *)request->scratch,
                         .across = {table + length, table + 2 * length},
                         .packing = self->packing};
    for (int32_t row = 0; row < request->rect.height; row++) {
        const int32_t y = request->rect.y + row,
                      next = down->first[PXF_MIN(y + 1, node->height - 1)];
        pxf_flow_inputs(flow, node, left, down->first[y], down->taps, request->taps);
        for (int32_t k = 0; k < node->input_count; k++) {
            const void *in[2];
            void *out[PXF_MAX_CHANNELS];
            for (int32_t tap = 0; tap < 2; tap++) {
                const int32_t held = PXF_MIN(tap, down->taps - 1);
                const void *ahead = pxf_source_ahead(flow, node->inputs[k].node, left, next + held);
                in[tap] = request->taps[k * down->taps + held];
                sparse.ahead[tap] = ahead ? ahead : in[tap];
                sparse.down[tap] = weight_of(down, y, tap) / UINT8_MAX;
            }
            for (int32_t c = 0; c < step; c++) {
                out[c] = pxf_request_row(request, k + c, row);
                sparse.gains[c] = self->gains[k + c];
            }
            flow->rows->sparse[step - 1](out, in, &sparse, request->rect.width);
        }
    }
}

static const pxf_node_ops sparse_type = {.make = make_sparse,
                                         .needs = sparse_needs,
                                         .scratch = sparse_scratch,
                                         .exact_width = PXF_MAX_LANES,
                                         .reads_padding = true};

bool pxf_add_sparse(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                    pxf_coding coding, const int32_t *samples)
{
    const pxf_resample_axis *axis = stage->primitive.resample.axis;
    const pxf_signal given = signals->channel[0];
    const int32_t step = given.node->step;
    const double ratio = (double)axis[0].extent / PXF_PIXEL_PARTS / axis[0].to;
    if (given.node->coding.element != PXF_ELEMENT_U8 || !axis[0].taps || axis[0].taps > 2 ||
        !axis[1].taps || axis[1].taps > 2 || ratio < LEAST_RATIO[step > 2])
        return false;
    sparse_resampler *self = pxf_build_alloc(build, 1, sizeof *self);
    self->bank[0] = pxf_build_bank(build, &axis[0], stage->width, &(float){0});
    self->bank[1] = pxf_build_bank(build, &axis[1], stage->height, &(float){0});
    self->packing = pxf_coding_packing(coding);
    for (int32_t plane = 0; plane < PXF_MAX_CHANNELS; plane++)
        self->gains[plane].factor = 1;
    if (samples || step == 1)
        pxf_take_gains(build, stage, samples, self->gains);
    for (int32_t k = 0; k < signals->count; k++)
        signals->channel[k].node->is_fetched = true;
    pxf_cpu_node *node =
        pxf_build_node(build, &sparse_type, signals->channel, signals->count, self);
    node->coding = coding;
    node->cost = 12;
    node->width = stage->width;
    node->height = stage->height;
    node->window = axis[1].taps;
    node->rate = 0;
    pxf_signals_across(signals, node, step > 1);
    if (step > 1 && !samples) {
        *signals = (pxf_signals){1, {pxf_build_join(build, signals->channel, step)}};
        pxf_signals_bound(signals, given.low, given.high);
    }
    return true;
}
