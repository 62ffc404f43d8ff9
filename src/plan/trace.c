/* The calls of graph.h. Each either builds the graph and is recorded, or repeats the recorded one
 * and only writes its live numbers into what that one built. */
#include "plan/nodes.h"

#include <stdlib.h>

/* The first word of a call; those of point operations start with their pxf_op. */
enum { STEP = PXF_OP_COUNT, DROP, TABLE, STAGE, CLASS, SINK, HOLD, GATHER, SOURCE, LOAD, FINISH };

void pxf_trace_clear(pxf_trace *trace)
{
    *trace =
        (pxf_trace){.calls = {trace->calls.words, 0, trace->calls.capacity, false},
                    .arguments = {trace->arguments.words, 0, trace->arguments.capacity, false}};
}

void pxf_trace_free(pxf_trace *trace)
{
    free(trace->calls.words);
    free(trace->arguments.words);
}

void pxf_graph_rewind(pxf_graph *graph, const pxf_policy *policy)
{
    if (graph->policy != policy || graph->trace.unrepeatable || graph->trace.diverged ||
        pxf_graph_failed(graph)) {
        pxf_graph_reset(graph, policy);
        return;
    }
    pxf_arena_reset(&graph->kept);
    graph->trace.at = 0;
    graph->step = 0;
}

bool pxf_graph_diverged(const pxf_graph *graph)
{
    return graph->trace.diverged;
}

/* One call: `size` bytes of arguments, and room for its results. */
typedef struct traced_call {
    const void *arguments;
    size_t size;
    void *results;
    size_t result_size;
} traced_call;

#define CALL(result, ...)                                                                          \
    ((traced_call){(const int32_t[]){__VA_ARGS__}, sizeof((const int32_t[]){__VA_ARGS__}),         \
                   &(result), sizeof(result)})

static bool is_recording(const pxf_graph *graph)
{
    return graph->trace.at == graph->trace.calls.count;
}

static inline void record(pxf_graph *graph, traced_call call)
{
    pxf_trace *trace = &graph->trace;
    pxf_signature_add(&trace->calls, call.arguments, call.size);
    pxf_signature_add(&trace->calls, call.results, call.result_size);
    trace->at = trace->calls.count;
    graph->failed |= trace->calls.failed || trace->arguments.failed;
}

/* Sets the results if the call is the recorded one. Once one is not, none is. */
static inline bool repeats(pxf_graph *graph, traced_call call)
{
    pxf_trace *trace = &graph->trace;
    const size_t arguments = call.size / sizeof(uint32_t);
    const size_t end = trace->at + arguments + call.result_size / sizeof(uint32_t);
    const uint32_t *recorded = trace->calls.words + trace->at;
    trace->diverged = trace->diverged || trace->arguments.failed || end > trace->calls.count ||
                      memcmp(recorded, call.arguments, call.size) != 0;
    if (trace->diverged)
        return false;
    memcpy(call.results, recorded + arguments, call.result_size);
    trace->at = end;
    return true;
}

static int32_t low_half(uint64_t bits)
{
    return (int32_t)(uint32_t)bits;
}

void pxf_graph_begin_step(pxf_graph *graph, const char *name, int32_t index, int32_t statement)
{
    const uint64_t address = (uintptr_t)name;
    const traced_call call =
        CALL(graph->step, STEP, low_half(address), low_half(address >> 32), index, statement);
    if (is_recording(graph)) {
        pxf_graph_make_step(graph, name, index, statement);
        record(graph, call);
    } else {
        repeats(graph, call);
    }
}

void pxf_graph_drop_step(pxf_graph *graph)
{
    const traced_call call = CALL(graph->step, DROP);
    if (!is_recording(graph)) {
        repeats(graph, call);
    } else if (!pxf_graph_failed(graph)) {
        graph->steps[graph->step].dropped = true;
        record(graph, call);
    }
}

/* --- Point code --- */

pxf_value pxf_graph_const(pxf_graph *graph, double number)
{
    const uint64_t bits = pxf_bits_of(number);
    pxf_value value = 0;
    const traced_call call = CALL(value, PXF_OP_CONST, low_half(bits), low_half(bits >> 32));
    if (is_recording(graph)) {
        value = pxf_graph_make_const(graph, number);
        record(graph, call);
    } else {
        repeats(graph, call);
    }
    return value;
}

pxf_value pxf_graph_uniform(pxf_graph *graph, double number)
{
    pxf_value value = 0;
    const traced_call call = CALL(value, PXF_OP_UNIFORM);
    if (is_recording(graph)) {
        value = pxf_graph_make_uniform(graph, number);
        record(graph, call);
    } else if (repeats(graph, call)) {
        graph->nodes[value].number = number;
    }
    return value;
}

pxf_value pxf_graph_op3(pxf_graph *graph, pxf_op op, pxf_value a, pxf_value b, pxf_value c)
{
    pxf_value value = 0;
    const traced_call call = CALL(value, op, a, b, c);
    if (!is_recording(graph)) {
        repeats(graph, call);
        return value;
    }
    value = op == PXF_OP_FETCH    ? pxf_graph_make_fetch(graph, b, a)
            : pxf_op_operands(op) ? pxf_graph_make_op3(graph, op, a, b, c)
                                  : pxf_graph_make_op0(graph, op);
    record(graph, call);
    return value;
}

pxf_value pxf_graph_op2(pxf_graph *graph, pxf_op op, pxf_value a, pxf_value b)
{
    return pxf_graph_op3(graph, op, a, b, 0);
}

pxf_value pxf_graph_op1(pxf_graph *graph, pxf_op op, pxf_value a)
{
    return pxf_graph_op3(graph, op, a, 0, 0);
}

pxf_value pxf_graph_op0(pxf_graph *graph, pxf_op op)
{
    return pxf_graph_op3(graph, op, 0, 0, 0);
}

pxf_value pxf_graph_fetch(pxf_graph *graph, int32_t table, pxf_value index)
{
    return pxf_graph_op3(graph, PXF_OP_FETCH, index, table, 0);
}

int32_t pxf_graph_table(pxf_graph *graph, const float *entries, int32_t count, uint64_t version)
{
    int32_t table = -1;
    const traced_call call = CALL(table, TABLE, count);
    if (is_recording(graph)) {
        table = pxf_graph_make_table(graph, entries, count, version);
        record(graph, call);
    } else if (repeats(graph, call)) {
        graph->tables[table].table = (pxf_table){entries, count, -1, version};
    }
    return table;
}

/* --- Stages and slots --- */

static void set_size(pxf_graph *graph, pxf_size_ref size, int32_t width, int32_t height)
{
    graph->lengths[size.length[0]] = width;
    graph->lengths[size.length[1]] = height;
}

/* Starts the arguments of a call that takes a picture. */
static pxf_signature *start_arguments(pxf_graph *graph, int32_t kind, const pxf_picture *picture)
{
    pxf_signature *arguments = &graph->trace.arguments;
    const pxf_value *channel = picture->channel;
    arguments->count = 0;
    PXF_SIGN(arguments, kind, picture->colours, picture->alpha, channel[0], channel[1], channel[2],
             channel[3]);
    return arguments;
}

static traced_call call_with(const pxf_signature *arguments, void *results, size_t result_size)
{
    return (traced_call){arguments->words, arguments->count * sizeof *arguments->words, results,
                         result_size};
}

typedef struct made_stage {
    pxf_value channel[PXF_MAX_CHANNELS];
    int32_t stage;  /* -1 if none was needed */
    int32_t folded; /* whether the stage after it is the one before it, moved */
} made_stage;

/* The class is part of the structure, though it follows from live members. */
static void trace_class(pxf_graph *graph, int32_t stage, bool recording)
{
    const pxf_primitive *primitive = &graph->stages[stage].primitive;
    if (!pxf_primitive_ops_of(primitive)->bind || !graph->policy->classify)
        return;
    const traced_call call = CALL(stage, CLASS, graph->policy->classify(primitive));
    if (recording)
        record(graph, call);
    else
        repeats(graph, call);
}

static void repeat_stage(pxf_graph *graph, const made_stage *made, const pxf_primitive *primitive,
                         const pxf_picture *input, int32_t width, int32_t height)
{
    pxf_graph_stage *stage = &graph->stages[made->stage];
    stage->primitive = *primitive;
    set_size(graph, stage->size, width, height);
    trace_class(graph, made->stage, false);
    if (made->folded) {
        stage[1].primitive = stage[-1].primitive;
        pxf_resample_fold(&stage[1].primitive.resample, &primitive->remap);
        trace_class(graph, made->stage + 1, false);
    } else {
        set_size(graph, stage->input_size, input->width, input->height);
    }
}

void pxf_graph_apply(pxf_graph *graph, const pxf_primitive *primitive, pxf_picture *picture,
                     int32_t channels, int32_t width, int32_t height)
{
    pxf_signature *arguments = start_arguments(graph, STAGE, picture);
    PXF_SIGN(arguments, primitive->kind, channels);
    pxf_primitive_ops_of(primitive)->sign(primitive, arguments);
    made_stage made = {.stage = -1};
    const traced_call call = call_with(arguments, &made, sizeof made);
    if (is_recording(graph)) {
        const int32_t next = graph->stage_count;
        made.folded = primitive->kind == PXF_STAGE_REMAP && !pxf_graph_failed(graph) &&
                      pxf_graph_fold_remap(graph, &primitive->remap, picture, width, height);
        if (!made.folded)
            pxf_graph_make_stage(graph, primitive, picture, channels, width, height);
        memcpy(made.channel, picture->channel, sizeof made.channel);
        made.stage = graph->stage_count > next ? next : -1;
        record(graph, call);
        for (int32_t stage = next; stage < graph->stage_count; stage++)
            trace_class(graph, stage, true);
        return;
    }
    if (repeats(graph, call) && made.stage >= 0)
        repeat_stage(graph, &made, primitive, picture, width, height);
    memcpy(picture->channel, made.channel, sizeof made.channel);
    picture->width = width;
    picture->height = height;
}

static void resize_slot(pxf_graph *graph, int32_t slot, const pxf_image *shape)
{
    set_size(graph, graph->slot_states[slot].size, shape->width, shape->height);
    graph->slots[slot].shape.width = shape->width;
    graph->slots[slot].shape.height = shape->height;
}

/* Adds a REDUCE or a PROPAGATE, and returns the stage, or -1. */
static int32_t end_pass(pxf_graph *graph, const pxf_primitive *sink, const pxf_picture *picture,
                        int32_t channels)
{
    pxf_signature *arguments = start_arguments(graph, SINK, picture);
    PXF_SIGN(arguments, sink->kind, channels);
    pxf_primitive_ops_of(sink)->sign(sink, arguments);
    int32_t made = -1;
    const traced_call call = call_with(arguments, &made, sizeof made);
    if (is_recording(graph)) {
        made = pxf_graph_make_sink(graph, sink, picture, channels);
        record(graph, call);
    } else if (repeats(graph, call)) {
        const pxf_image shape = pxf_sink_shape(sink, picture);
        graph->stages[made].primitive = *sink;
        set_size(graph, graph->stages[made].input_size, picture->width, picture->height);
        resize_slot(graph, graph->stages[made].slot, &shape);
    }
    return made;
}

static int32_t slot_of(const pxf_graph *graph, int32_t stage)
{
    return stage < 0 ? -1 : graph->stages[stage].slot;
}

int32_t pxf_graph_reduce(pxf_graph *graph, pxf_reduce reduce, const pxf_picture *picture,
                         int32_t channels)
{
    const pxf_primitive sink = {.kind = PXF_STAGE_REDUCE, .reduce = reduce};
    const int32_t slot = slot_of(graph, end_pass(graph, &sink, picture, channels));
    const int32_t table = pxf_graph_table(graph, NULL, pxf_sink_shape(&sink, picture).width, 0);
    if (table >= 0)
        graph->tables[table].table.slot = slot;
    return table;
}

int32_t pxf_graph_reduce_tiles(pxf_graph *graph, pxf_reduce reduce, const pxf_picture *picture)
{
    const pxf_primitive sink = {.kind = PXF_STAGE_REDUCE, .reduce = reduce};
    return slot_of(graph, end_pass(graph, &sink, picture, 1));
}

/* It is loaded as no picture, so its slot can never become a caller's image. */
pxf_value pxf_graph_propagate(pxf_graph *graph, pxf_propagation rule, const pxf_picture *picture)
{
    const pxf_primitive sink = {.kind = PXF_STAGE_PROPAGATE, .propagation = rule};
    const int32_t slot = slot_of(graph, end_pass(graph, &sink, picture, 1));
    const int32_t load = slot < 0 ? -1 : pxf_graph_add_load(graph, slot);
    return load < 0 ? 0 : graph->stages[load].output[0];
}

int32_t pxf_graph_hold(pxf_graph *graph, const pxf_picture *picture)
{
    int32_t made = -1;
    const traced_call call = call_with(start_arguments(graph, HOLD, picture), &made, sizeof made);
    if (is_recording(graph)) {
        made = pxf_graph_make_hold(graph, picture);
        record(graph, call);
    } else if (repeats(graph, call)) {
        resize_slot(graph, graph->stages[made].slot,
                    &(pxf_image){.width = picture->width, .height = picture->height});
    }
    return slot_of(graph, made);
}

/* A stage has as many inputs as results. So y stands in for inputs that a gather does not need, and
 * results beyond the slot's channels are never read. */
void pxf_graph_gather(pxf_graph *graph, const pxf_gather *gather, int32_t slot,
                      const pxf_value place[3], pxf_picture *picture)
{
    const pxf_primitive primitive = {.kind = PXF_STAGE_GATHER, .gather = *gather};
    const int32_t channels = PXF_MAX(pxf_picture_channels(picture), gather->layers ? 3 : 2);
    pxf_picture places = *picture;
    for (int32_t c = 0; c < PXF_MAX_CHANNELS; c++)
        places.channel[c] = place[c == 0 || (c == 2 && gather->layers) ? c : 1];
    pxf_signature *arguments = start_arguments(graph, GATHER, &places);
    PXF_SIGN(arguments, slot);
    pxf_primitive_ops_of(&primitive)->sign(&primitive, arguments);
    int32_t made = -1;
    const traced_call call = call_with(arguments, &made, sizeof made);
    if (is_recording(graph)) {
        made = pxf_graph_make_gather(graph, &primitive, slot, &places, channels);
        record(graph, call);
    } else if (repeats(graph, call)) {
        graph->stages[made].primitive = primitive;
        set_size(graph, graph->stages[made].size, picture->width, picture->height);
    }
    for (int32_t c = 0; c < pxf_picture_channels(picture); c++)
        picture->channel[c] = made < 0 ? 0 : graph->stages[made].output[c];
}

int32_t pxf_graph_source(pxf_graph *graph, int32_t source, const pxf_image *shape)
{
    pxf_signature *arguments = &graph->trace.arguments;
    arguments->count = 0;
    PXF_SIGN(arguments, SOURCE, source);
    pxf_sign_format(arguments, shape);
    int32_t slot = -1;
    const traced_call call = call_with(arguments, &slot, sizeof slot);
    if (is_recording(graph)) {
        slot = pxf_graph_make_source(graph, source, shape);
        record(graph, call);
    } else if (repeats(graph, call)) {
        resize_slot(graph, slot, shape);
    }
    return slot;
}

pxf_picture pxf_graph_load(pxf_graph *graph, int32_t slot)
{
    const traced_call call = CALL(slot, LOAD, slot);
    if (is_recording(graph)) {
        record(graph, call);
        return pxf_graph_make_load(graph, slot);
    }
    if (!repeats(graph, call))
        return (pxf_picture){.width = 1, .height = 1, .colours = 3};
    pxf_picture picture = graph->slot_states[slot].picture;
    picture.width = graph->slots[slot].shape.width;
    picture.height = graph->slots[slot].shape.height;
    return picture;
}

/* Whether a slot serves again for a store depends on sizes, so such lowerings are never repeated.
 */
static bool records_unrepeatable(pxf_graph *graph)
{
    graph->trace.unrepeatable = true;
    graph->trace.diverged |= !is_recording(graph);
    return !graph->trace.diverged;
}

int32_t pxf_graph_store(pxf_graph *graph, const pxf_picture *picture, const pxf_image *shape)
{
    return records_unrepeatable(graph) ? pxf_graph_make_store(graph, picture, shape) : -1;
}

int32_t pxf_graph_foreign(pxf_graph *graph, const pxf_foreign *foreign, const int32_t *inputs,
                          int32_t input_count, const pxf_image *output_shape)
{
    return records_unrepeatable(graph)
               ? pxf_graph_make_foreign(graph, foreign, inputs, input_count, output_shape)
               : -1;
}

void pxf_graph_finish(pxf_graph *graph, const pxf_picture *result, const pxf_image *output)
{
    pxf_signature *arguments = start_arguments(graph, FINISH, result);
    pxf_sign_format(arguments, output);
    const traced_call call = call_with(arguments, &graph->output_slot, sizeof graph->output_slot);
    if (is_recording(graph)) {
        pxf_graph_make_finish(graph, result, output);
        record(graph, call);
    } else if (repeats(graph, call)) {
        graph->step = 0;
        resize_slot(graph, graph->output_slot, output);
    }
}
