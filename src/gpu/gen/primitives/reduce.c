/* Reductions. The main kernel counts into words that start at zero, and reduce_summary.c then
 * turns those into the result. */
#include "gpu/gen/primitives/primitives.h"

typedef struct counters_words {
    uint32_t start;
} counters_words;

static void bind_counters(const pxf_gpu_binding *binding, int32_t index, void *words)
{
    (void)index;
    *(counters_words *)words = (counters_words){binding->counters};
}

PXF_SECTION(counters);

pxf_name pxf_emit_counters(pxf_generator *gen)
{
    return LIVE(counters, 0, start);
}

/* All items of a flat image would queue for one global counter, so each adds up its runs first. */
static const char count_run[] = "if (run != 0u) ATOMIC_ADD(OUT1(counters_start, last_bin), run);";

static pxf_reduce reduce_of(const pxf_generator *gen)
{
    return pxf_pass_sink(gen->schedule.pass)->primitive.reduce;
}

/* An extent is the greatest key and the greatest complement of one; keys are in the order of their
 * floats, and never 0. A mean is the low and the high word of a sum. */
static int32_t counter_count(pxf_reduce reduce)
{
    return reduce.bins ? reduce.bins * PXF_MAX(reduce.tiles[0] * reduce.tiles[1], 1) : 2;
}

static bool counts_in_shared(const pxf_generator *gen)
{
    return counter_count(reduce_of(gen)) <= PXF_SHARED_BINS;
}

static pxf_name open_counters(pxf_generator *gen)
{
    return pxf_code_loop(&gen->code, "ITEM", TEXT("%d", counter_count(reduce_of(gen))),
                         gen->schedule.items);
}

/* An item's sum has two words. The group adds up the low one by halves, which need no carry. */
static void start_sum(pxf_generator *gen)
{
    pxf_emit_shared(gen, "uint", 1, "counts", 3);
    STATEMENT("counts[%s] = 0u;", pxf_code_loop(&gen->code, "ITEM", "3", gen->schedule.items));
    CLOSE();
    STATEMENT("uint low_sum = 0u, high_sum = 0u;");
    STATEMENT("BARRIER;");
}

static void add_to_sum(pxf_generator *gen, pxf_name value, pxf_name within)
{
    pxf_name counted = LET_BOOL("%s && BITS(%s) << 1 <= 0xff000000u", within, value);
    pxf_name raised =
        LET_REAL("MAX(%s, %s)", CHOOSE(counted, value, "0.0f"), NUMBER(-PXF_MEAN_LIMIT));
    pxf_name held = LET_REAL("MIN(%s, %s)", raised, NUMBER(PXF_MEAN_LIMIT));
    pxf_name parts = LET_INT("INT(%s * %s)", held, NUMBER(PXF_MEAN_PARTS));
    STATEMENT("low_sum += UINT(%s); high_sum += UINT(%s >> 31) + (low_sum < UINT(%s) ? 1u : 0u);",
              parts, parts, parts);
}

static const char finish_sum[] =
    "ATOMIC_ADD(counts[0], (low_sum & 65535u)); ATOMIC_ADD(counts[1], (low_sum >> 16));\n"
    "  ATOMIC_ADD(counts[2], high_sum);\n"
    "  BARRIER;\n"
    "  if (ITEM == 0) {\n"
    "    uint middle = counts[1] + (counts[0] >> 16);\n"
    "    low_sum = counts[0] + (counts[1] << 16);\n"
    "    uint before = ATOMIC_ADD(OUT1(counters_start, 0), low_sum);\n"
    "    high_sum = counts[2] + (middle >> 16) + (before + low_sum < before ? 1u : 0u);\n"
    "    ATOMIC_ADD(OUT1(counters_start, 1), high_sum);\n"
    "  }";

static void start_counts(pxf_generator *gen)
{
    gen->vectors[PXF_BUFFER_OUTPUT] |= 1;
    STATEMENT("uint counters_start = %s;", pxf_emit_counters(gen));
    if (pxf_schedule_shares_tiles(&gen->schedule)) {
        pxf_emit_start_shared_tiles(gen);
        return;
    }
    if (!counts_in_shared(gen)) {
        STATEMENT("int last_bin = 0; uint run = 0u;");
        return;
    }
    if (reduce_of(gen).summary == PXF_SUMMARY_MEAN) {
        start_sum(gen);
        return;
    }
    pxf_emit_shared(gen, "uint", 1, "counts", counter_count(reduce_of(gen)));
    STATEMENT("counts[%s] = 0u;", open_counters(gen));
    CLOSE();
    if (reduce_of(gen).summary == PXF_SUMMARY_EXTENT)
        STATEMENT("uint highest = 0u, lowest = 0u;");
    STATEMENT("BARRIER;");
}

static void add_to_extent(pxf_generator *gen, pxf_name value, pxf_name within)
{
    pxf_name bits = LET_UINT("BITS(%s)", value);
    pxf_name key = LET_UINT("%s ^ (UINT(INT(%s) >> 31) | 0x80000000u)", bits, bits);
    STATEMENT("if (%s && %s << 1 < 0xff000000u) { highest = max(highest, %s); lowest = max(lowest, "
              "~%s); }",
              within, bits, key, key);
}

static void add_to_histogram(pxf_generator *gen, pxf_at at, pxf_name value, pxf_name within)
{
    if (!pxf_stage_takes_finite(pxf_pass_sink(gen->schedule.pass)))
        within = LET_BOOL("%s && BITS(%s) << 1 < 0xff000000u", within, value);
    pxf_name held = LET_REAL("SATURATE(%s)", value);
    pxf_name place = LET_REAL("fma(%s, %d.0f, 0.5f)", held, reduce_of(gen).bins - 1);
    pxf_name bin = LET_INT("INT(%s)", place);
    if (pxf_schedule_shares_tiles(&gen->schedule)) {
        pxf_emit_count_in_shared_tile(gen, at, bin, within);
        return;
    }
    if (reduce_of(gen).tiles[0])
        bin = pxf_emit_tile_counter(gen, at, bin);
    if (counts_in_shared(gen))
        STATEMENT("if (%s) ATOMIC_ADD(counts[%s], 1u);", within, bin);
    else
        STATEMENT("if (%s) { if (%s != last_bin) { %s run = 0u; last_bin = %s; } run++; }", within,
                  bin, count_run, bin);
}

static void count_block(pxf_generator *gen, pxf_at at, const pxf_block *block)
{
    const int32_t *size = gen->phase->block;
    int32_t stage = gen->phase->stage;
    for (int32_t i = 0; i < size[0] * size[1]; i++) {
        pxf_at here = pxf_at_plus(at, i % size[0], i / size[0]);
        pxf_name within =
            LET_BOOL("%s < %s && %s < %s", pxf_emit_coordinate(gen, here, 0),
                     pxf_emit_input_size(gen, stage, 0), pxf_emit_coordinate(gen, here, 1),
                     pxf_emit_input_size(gen, stage, 1));
        for (int32_t c = 0; c < pxf_lanes(gen, stage); c++) {
            if (reduce_of(gen).bins)
                add_to_histogram(gen, here, block->pixel[i].channel[c], within);
            else if (reduce_of(gen).summary == PXF_SUMMARY_MEAN)
                add_to_sum(gen, block->pixel[i].channel[c], within);
            else
                add_to_extent(gen, block->pixel[i].channel[c], within);
        }
    }
}

static void finish_counts(pxf_generator *gen)
{
    if (pxf_schedule_shares_tiles(&gen->schedule)) {
        pxf_emit_finish_shared_tiles(gen);
        return;
    }
    if (!counts_in_shared(gen)) {
        STATEMENT("%s", count_run);
        return;
    }
    if (reduce_of(gen).summary == PXF_SUMMARY_MEAN) {
        STATEMENT("%s", finish_sum);
        return;
    }
    bool extent = reduce_of(gen).summary == PXF_SUMMARY_EXTENT;
    if (extent)
        STATEMENT("ATOMIC_MAX(counts[0], highest); ATOMIC_MAX(counts[1], lowest);");
    STATEMENT("BARRIER;");
    pxf_name bin = open_counters(gen);
    STATEMENT("if (counts[%s] != 0u) ATOMIC_%s(OUT1(counters_start, %s), counts[%s]);", bin,
              extent ? "MAX" : "ADD", bin, bin);
    CLOSE();
}

pxf_name pxf_emit_meets_input(pxf_generator *gen, pxf_at at)
{
    int32_t stage = gen->phase->stage;
    return TEXT("!spare_group && %s < %s && %s < %s", at.base[0],
                pxf_emit_input_size(gen, stage, 0), at.base[1], pxf_emit_input_size(gen, stage, 1));
}

static bool fit_image(const pxf_schedule *schedule, int32_t stage, pxf_fit *fit)
{
    const pxf_reduce reduce = schedule->pass->stages[stage].primitive.reduce;
    fit->counter_bytes = (size_t)counter_count(reduce) * sizeof(uint32_t);
    for (int32_t axis = 0; axis < 2; axis++)
        fit->whole_groups[axis] = PXF_MAX(reduce.tiles[axis], 1);
    return true;
}

const pxf_emit_ops pxf_gpu_reduce = {
    .schedule.fit = fit_image,
    .wants_block = pxf_emit_meets_input,
    .take_block = count_block,
    .start = start_counts,
    .finish = finish_counts,
    .helpers[PXF_KERNEL_SUMMARY] = pxf_emit_summary,
};
