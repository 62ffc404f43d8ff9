/* Making nodes, and the nodes that only move samples. */
#include "cpu/lower/build.h"

#include <assert.h>
#include <math.h>
#include <string.h>

static void *checked(pxf_build *build, void *memory)
{
    if (!memory)
        longjmp(build->out_of_memory, 1);
    return memory;
}

void *pxf_build_alloc(pxf_build *build, size_t count, size_t size)
{
    return checked(build, pxf_arena_alloc(build->arena, count, size));
}

void *pxf_build_copy(pxf_build *build, const void *items, size_t count, size_t size)
{
    return checked(build, pxf_arena_copy(build->arena, items, count, size));
}

/* The order for pxf_cpu_node.sequence, by insertion sort. */
static const int32_t *latest_first(pxf_build *build, const pxf_signal *inputs, int32_t count)
{
    int32_t *sequence = pxf_build_alloc(build, count, sizeof *sequence);
    for (int32_t i = 0; i < count; i++) {
        int32_t k = i;
        for (; k && inputs[sequence[k - 1]].node->index < inputs[i].node->index; k--)
            sequence[k] = sequence[k - 1];
        sequence[k] = i;
    }
    return sequence;
}

pxf_cpu_node *pxf_build_node(pxf_build *build, const pxf_node_ops *type, const pxf_signal *inputs,
                             int32_t input_count, const void *params)
{
    pxf_network *network = build->network;
    for (int32_t i = 0; i < input_count; i++)
        assert(inputs[i].node && inputs[i].plane < inputs[i].node->planes);
    pxf_cpu_node *node = pxf_build_alloc(build, 1, sizeof *node);
    *node = (pxf_cpu_node){.type = type,
                           .params = params,
                           .index = network->node_count,
                           .step = 1,
                           .planes = PXF_MAX(input_count, 1),
                           .batch = build->batch,
                           .cost = 1,
                           .inputs = pxf_build_copy(build, inputs, input_count, sizeof *inputs),
                           .input_count = input_count,
                           .sequence = latest_first(build, inputs, input_count),
                           .window = 1,
                           .rate = 1,

                           .slot = -1,
                           .ring = 1};
    if (input_count) {
        node->width = inputs->node->width;
        node->height = inputs->node->height;
        node->step = inputs->node->step;
        node->coding = inputs->node->coding;
    }
    network->nodes = checked(build, pxf_arena_grow(build->arena, network->nodes,
                                                   network->node_count, sizeof(pxf_cpu_node *)));
    network->nodes[network->node_count++] = node;
    return node;
}

/* Counts the rows of `rect` before row `y` that lie above or below the image. */
static int32_t wrapped_before(const pxf_cpu_node *node, pxf_rect rect, int32_t y)
{
    return PXF_MAX(PXF_MIN(y, 0) - rect.y, 0) + PXF_MAX(y - PXF_MAX(rect.y, node->height), 0);
}

static size_t copy_scratch(const pxf_cpu_node *node, pxf_rect rect)
{
    return (size_t)wrapped_before(node, rect, rect.y + rect.height) * node->planes * rect.width *
           pxf_node_pixel_bytes(node);
}

static uint8_t *wrapped_row(const pxf_cpu_node *node, const pxf_ring *ring, int32_t plane,
                            int32_t y)
{
    const size_t row = (size_t)wrapped_before(node, ring->rect, y) * node->planes + plane;
    return ring->request.scratch + row * ring->rect.width * pxf_node_pixel_bytes(node);
}

static bool is_wrapped(const pxf_cpu_node *node, int32_t y)
{
    return y < 0 || y >= node->height;
}

/* Fetched later, rows from the far side would evict those that other readers of the inputs hold. */
static void fetch_wrapped_rows(const pxf_cpu_node *node, pxf_flow *flow)
{
    const pxf_ring *ring = &flow->rings[node->index];
    const pxf_rect rect = ring->rect;
    for (int32_t y = rect.y; y < rect.y + rect.height; y++) {
        if (!is_wrapped(node, y))
            continue;
        pxf_flow_inputs(flow, node, rect.x, pxf_edge_index(PXF_EDGE_WRAP, y, node->height), 1,
                        ring->request.taps);
        for (int32_t plane = 0; plane < node->planes; plane++)
            memcpy(wrapped_row(node, ring, plane, y), ring->request.taps[plane],
                   rect.width * pxf_node_pixel_bytes(node));
    }
}

static void make_copy(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    const pxf_ring *ring = &flow->rings[node->index];
    for (int32_t i = 0; i < request->rect.height; i++) {
        const int32_t y = request->rect.y + i;
        if (!is_wrapped(node, y))
            pxf_flow_inputs(flow, node, request->rect.x, y, 1, request->taps);
        for (int32_t plane = 0; plane < node->planes; plane++)
            memcpy(pxf_request_row(request, plane, i),
                   is_wrapped(node, y) ? wrapped_row(node, ring, plane, y) : request->taps[plane],
                   request->rect.width * pxf_node_pixel_bytes(node));
    }
}

static pxf_rect copy_needs(const pxf_cpu_node *node, pxf_rect rect)
{
    bool wraps = rect.y < 0 || rect.y + rect.height > node->height;
    return wraps ? (pxf_rect){rect.x, 0, rect.width, node->height} : rect;
}

static const pxf_node_ops copy_type = {
    .make = make_copy, .begin = fetch_wrapped_rows, .needs = copy_needs, .scratch = copy_scratch};

pxf_cpu_node *pxf_build_window(pxf_build *build, const pxf_node_ops *type,
                               const pxf_signals *inputs, int32_t radius_x, int32_t radius_y,
                               pxf_edge edge, const void *params)
{
    /* The window reads a private copy of its input in two cases: another reader has given the input
     * a margin with a different edge rule, or rows wrap, and so come from the far side. */
    pxf_signals read = *inputs;
    bool copied = edge == PXF_EDGE_WRAP && radius_y;
    for (int32_t i = 0; i < read.count; i++) {
        const pxf_cpu_node *input = read.channel[i].node;
        copied |= radius_x && input->margin && input->margin_edge != edge;
    }
    if (copied) {
        pxf_cpu_node *copy = pxf_build_node(build, &copy_type, read.channel, read.count, NULL);
        copy->wraps_rows = edge == PXF_EDGE_WRAP;
        pxf_signals_from(&read, copy);
    }
    for (int32_t i = 0; radius_x && i < read.count; i++) {
        pxf_cpu_node *input = read.channel[i].node;
        input->margin = PXF_MAX(input->margin, radius_x);
        input->margin_edge = edge;
    }
    pxf_cpu_node *node = pxf_build_node(build, type, read.channel, read.count, params);
    node->radius[0] = radius_x;
    node->radius[1] = radius_y;
    node->edge = edge;
    node->window = 2 * radius_y + 1;

    return node;
}

pxf_signal pxf_signal_of(pxf_cpu_node *node, int32_t plane, const pxf_facts *facts)
{
    const pxf_element element = node->coding.element;
    if (element == PXF_ELEMENT_U8 || element == PXF_ELEMENT_U16)
        return (pxf_signal){node, plane, 0, 1};
    const double margin = element == PXF_ELEMENT_I16 ? node->coding.unit : 0;
    return (pxf_signal){node, plane, facts->low - margin, facts->high + margin};
}

void pxf_signals_from(pxf_signals *signals, pxf_cpu_node *node)
{
    for (int32_t i = 0; i < signals->count; i++) {
        pxf_signal *signal = &signals->channel[i];
        signal->node = node;
        signal->plane = i;
        if (node->edge == PXF_EDGE_ZERO) {
            signal->low = fmin(signal->low, 0);
            signal->high = fmax(signal->high, 0);
        }
    }
}

void pxf_signals_bound(pxf_signals *signals, double low, double high)
{
    for (int32_t i = 0; i < signals->count; i++) {
        signals->channel[i].low = low;
        signals->channel[i].high = high;
    }
}

pxf_signal pxf_signals_span(const pxf_signals *signals)
{
    pxf_signal span = signals->channel[0];
    for (int32_t i = 1; i < signals->count; i++) {
        span.low = fmin(span.low, signals->channel[i].low);
        span.high = fmax(span.high, signals->channel[i].high);
    }
    return span;
}

/* All rows are equal, so each place in the ring is filled only once. */
static void make_constant(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    const pxf_ring *ring = &flow->rings[node->index];
    const int32_t *held = ring->held + (request->rect.y - ring->top) % ring->size;
    for (int32_t i = 0; i < request->rect.height; i++)
        if (held[i] == PXF_NO_ROW)
            flow->rows->real_sum[PXF_ELEMENT_F32](pxf_request_row(request, 0, i), request->taps,
                                                  node->params, request->count);
}

static const pxf_node_ops constant_type = {.make = make_constant};

pxf_signal pxf_build_constant(pxf_build *build, double number, pxf_coding coding, int32_t width,
                              int32_t height)
{
    pxf_real_sum sum = {.bias = (float)number, .packing = pxf_build_packing(build, coding)};
    pxf_cpu_node *node =
        pxf_build_node(build, &constant_type, NULL, 0, pxf_build_copy(build, &sum, 1, sizeof sum));
    node->width = width;
    node->height = height;
    node->coding = coding;
    node->cost = 0;
    if (coding.element == PXF_ELEMENT_F32)
        return (pxf_signal){node, 0, number, number};
    bool is_signed = coding.element == PXF_ELEMENT_I16;
    return (pxf_signal){node, 0, is_signed ? number - coding.unit : 0,
                        is_signed ? number + coding.unit : 1};
}

static void make_split(const pxf_cpu_node *node, const pxf_flow *flow, const pxf_pixel_span *span)
{
    flow->rows->split(span->out, span->in[0], node->planes, pxf_element_bytes(node->coding.element),
                      span->pixels);
}

static const pxf_node_ops split_type = {.make_span = make_split};

pxf_signals pxf_build_split(pxf_build *build, pxf_signal packed)
{
    pxf_signals planes = {packed.node->step, {packed, packed, packed, packed}};
    if (planes.count > 1) {
        pxf_cpu_node *node = pxf_build_node(build, &split_type, &packed, 1, NULL);
        node->planes = planes.count;
        node->step = 1;
        pxf_signals_from(&planes, node);
    }
    return planes;
}

const pxf_signal *pxf_signal_packed(const pxf_signal *signal)
{
    return signal->node->type == &split_type ? signal->node->inputs : NULL;
}

bool pxf_signals_packed(const pxf_signals *signals, pxf_signal *packed, int32_t *samples)
{
    const pxf_signal *whole = pxf_signal_packed(signals->channel);
    uint32_t seen = 0;
    for (int32_t c = 0; whole && c < signals->count; c++) {
        const pxf_signal *signal = &signals->channel[c];
        if (signal->node != signals->channel->node || seen >> signal->plane & 1)
            whole = NULL;
        seen |= 1U << signal->plane;
    }
    for (int32_t c = 0; c < signals->count; c++)
        samples[c] = whole ? signals->channel[c].plane : c;
    if (whole)
        *packed = *whole;
    return whole != NULL;
}

void pxf_signals_unpack(pxf_build *build, pxf_signals *signals, pxf_cpu_node *node,
                        const int32_t *samples)
{
    const pxf_signals planes = pxf_build_split(build, (pxf_signal){.node = node});
    for (int32_t c = 0; c < signals->count; c++) {
        signals->channel[c].node = planes.channel->node;
        signals->channel[c].plane = samples[c];
    }
}

static void make_join(const pxf_cpu_node *node, const pxf_flow *flow, const pxf_pixel_span *span)
{
    flow->rows->join(span->out[0], span->in, node->step, pxf_element_bytes(node->coding.element),
                     span->pixels);
}

static const pxf_node_ops join_type = {.make_span = make_join};

static void make_swizzle(const pxf_cpu_node *node, const pxf_flow *flow, const pxf_pixel_span *span)
{
    flow->rows->swizzle(span->out[0], span->in[0], node->params,
                        span->pixels * pxf_node_pixel_bytes(node));
}

static const pxf_node_ops swizzle_type = {.make_span = make_swizzle};

/* The pixels that all of the planes were split from, but for constant ones; else NULL. */
static const pxf_signal *find_whole(const pxf_signal *planes, int32_t count)
{
    const pxf_signal *whole = NULL;
    for (int32_t i = 0; i < count; i++) {
        const pxf_signal *own = pxf_signal_packed(&planes[i]);
        if (planes[i].node->type != &constant_type && (!own || (whole && own != whole)))
            return NULL;
        whole = own ? own : whole;
    }
    return whole;
}

static pxf_cpu_node *add_swizzle(pxf_build *build, const pxf_signal *whole,
                                 const pxf_signal *planes, int32_t count)
{
    const int32_t bytes = pxf_element_bytes(whole->node->coding.element);
    const int32_t from = whole->node->step * bytes, to = count * bytes;
    const int32_t pixels = PXF_PIECE_BYTES / PXF_MAX(from, to);
    pxf_swizzle *swizzle = pxf_build_alloc(build, 1, sizeof *swizzle);
    *swizzle = (pxf_swizzle){.in_advance = pixels * from,
                             .out_advance = pixels * to,
                             .reordered_bytes = count == 3 && from == to ? bytes : 0};
    for (int32_t c = 0; c < count; c++) {
        const bool is_constant = planes[c].node->type == &constant_type;
        uint8_t fill[sizeof(float)] = {0};
        swizzle->reordered_bytes *= !is_constant;
        if (is_constant)
            pxf_encode_sample(whole->node->coding,
                              ((const pxf_real_sum *)planes[c].node->params)->bias, fill);
        for (int32_t pixel = 0; pixel < pixels; pixel++) {
            for (int32_t i = 0, at = pixel * to + c * bytes; i < bytes; i++) {
                swizzle->index[at + i] =
                    (uint8_t)(is_constant ? PXF_NO_BYTE
                                          : pixel * from + planes[c].plane * bytes + i);
                swizzle->fill[at + i] = fill[i];
            }
        }
    }
    return pxf_build_node(build, &swizzle_type, whole, 1, swizzle);
}

pxf_signal pxf_build_join(pxf_build *build, const pxf_signal *planes, int32_t count)
{
    const pxf_signal *whole = find_whole(planes, count);
    bool is_in_order = whole && whole->node->step == count;
    for (int32_t i = 0; i < count; i++)
        is_in_order &= planes[i].node->type == &split_type && planes[i].plane == i;
    if (is_in_order)
        return *whole;
    pxf_signal packed = planes[0];
    if (count > 1) {
        packed.node = whole ? add_swizzle(build, whole, planes, count)
                            : pxf_build_node(build, &join_type, planes, count, NULL);
        packed.node->planes = 1;
        packed.node->step = count;
        packed.plane = 0;
    }
    return packed;
}
