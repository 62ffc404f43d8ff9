/* Reductions. The pass counts into words that start at zero, and one group then sums them up. */
#include "gpu/gen/primitives/primitives.h"

enum { SUMMARY_ITEMS = 64 };

/* All items of a flat image would queue for one global counter, so each adds up its runs first. */
static const char count_run[] = "if (run != 0u) ATOMIC_ADD(OUT1(0u, last_bin), run);";

static pxf_reduce reduce_of(const pxf_generator *gen)
{
    return pxf_pass_sink(gen->schedule.pass)->primitive.reduce;
}

/* An extent is the greatest key and the greatest complement of one; keys are in the order of their
 * floats, and never 0. */
int32_t pxf_reduce_counters(pxf_reduce reduce)
{
    return reduce.summary == PXF_SUMMARY_EXTENT ? 2 : reduce.bins;
}

static bool counts_in_shared(const pxf_generator *gen)
{
    return pxf_reduce_counters(reduce_of(gen)) <= PXF_SHARED_BINS;
}

static pxf_name open_counters(pxf_generator *gen)
{
    return pxf_code_loop(&gen->code, "ITEM", TEXT("%d", pxf_reduce_counters(reduce_of(gen))),
                         gen->schedule.items);
}

static void start_counts(pxf_generator *gen)
{
    gen->vectors[PXF_BUFFER_OUTPUT] |= 1;
    if (!counts_in_shared(gen)) {
        STATEMENT("int last_bin = 0; uint run = 0u;");
        return;
    }
    pxf_emit_shared(gen, "uint", 1, "counts", pxf_reduce_counters(reduce_of(gen)));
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

static void add_to_histogram(pxf_generator *gen, pxf_name value, pxf_name within)
{
    pxf_name held = LET_REAL("SATURATE(%s)", value);
    pxf_name place = LET_REAL("fma(%s, %d.0f, 0.5f)", held, reduce_of(gen).bins - 1);
    pxf_name bin = LET_INT("INT(%s)", place);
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
        if (reduce_of(gen).summary != PXF_SUMMARY_EXTENT)
            add_to_histogram(gen, block->pixel[i].channel[0], within);
        else
            for (int32_t c = 0; c < pxf_lanes(gen, stage); c++)
                add_to_extent(gen, block->pixel[i].channel[c], within);
    }
}

static void finish_counts(pxf_generator *gen)
{
    if (!counts_in_shared(gen)) {
        STATEMENT("%s", count_run);
        return;
    }
    bool extent = reduce_of(gen).summary == PXF_SUMMARY_EXTENT;
    if (extent)
        STATEMENT("ATOMIC_MAX(counts[0], highest); ATOMIC_MAX(counts[1], lowest);");
    STATEMENT("BARRIER;");
    pxf_name bin = open_counters(gen);
    STATEMENT("if (counts[%s] != 0u) ATOMIC_%s(OUT1(0u, %s), counts[%s]);", bin,
              extent ? "MAX" : "ADD", bin, bin);
    CLOSE();
}

static pxf_name meets_input(pxf_generator *gen, pxf_at at)
{
    int32_t stage = gen->phase->stage;
    return TEXT("%s < %s && %s < %s", at.base[0], pxf_emit_input_size(gen, stage, 0), at.base[1],
                pxf_emit_input_size(gen, stage, 1));
}

const pxf_emit_ops pxf_gpu_reduce = {
    .wants_block = meets_input,
    .take_block = count_block,
    .start = start_counts,
    .finish = finish_counts,
};

static const char extent[] =
    "if (ITEM < 2) {\n"
    "    uint key = ITEM == 0 ? ~COUNT(1) : COUNT(0);\n"
    "    RESULT(ITEM) = COUNT(0) == 0u ? 0u : key >= 0x80000000u ? key ^ 0x80000000u : ~key;\n"
    "  }";

/* Each item takes a share of the bins, and learns what lies before it and in all. */
static const char shares[] =
    "int start = ITEM * SHARE, end = min(start + SHARE, BINS);\n"
    "  uint own = 0u, first = 0u;\n"
    "  float2 moment = FLOAT2(0.0f, 0.0f);\n"
    "  for (int bin = start; bin < end; bin++) {\n"
    "    uint count = COUNT(bin);\n"
    "    first = own == 0u ? count : first;\n"
    "    own += count;\n"
    "    moment = wide_add(moment, wide_multiply(wide_whole(count), FLOAT2(FLOAT(bin), 0.0f)));\n"
    "  }\n"
    "  owns[ITEM] = own; firsts[ITEM] = first; moments[ITEM] = moment;\n"
    "  BARRIER;\n"
    "  uint before = 0u, total = 0u;\n"
    "  float2 whole = FLOAT2(0.0f, 0.0f);\n"
    "  for (int i = 0; i < ITEMS; i++) {\n"
    "    if (i == ITEM) { before = total; moment = whole; }\n"
    "    first = total == 0u ? firsts[i] : first;\n"
    "    total += owns[i];\n"
    "    whole = wide_add(whole, moments[i]);\n"
    "  }";

static const char ranks[] =
    "for (int bin = start; bin < end; bin++) {\n"
    "    before += COUNT(bin);\n"
    "    float rank = FLOAT(max(before, first) - first) / FLOAT(max(total - first, 1u));\n"
    "    RESULT(bin) = BITS(total == first ? -1.0f : rank);\n"
    "  }";

/* Near its peak the variance is too flat for one float to tell neighbouring bins apart. */
static const char split[] =
    "float2 best = FLOAT2(0.0f, 0.0f);\n"
    "  int chosen = 0;\n"
    "  for (int bin = start; bin < end; bin++) {\n"
    "    uint count = COUNT(bin);\n"
    "    before += count;\n"
    "    if (count == 0u || before == total) continue;\n"
    "    moment = wide_add(moment, wide_multiply(wide_whole(count), FLOAT2(FLOAT(bin), 0.0f)));\n"
    "    float2 low = wide_whole(before), high = wide_whole(total - before);\n"
    "    float2 apart = wide_add(wide_divide(wide_add(whole, -moment), high), -wide_divide(moment, "
    "low));\n"
    "    float2 variance = wide_multiply(wide_multiply(apart, apart), wide_multiply(low, high));\n"
    "    if (wide_add(variance, -best).x > best.x * 1e-12f) { best = variance; chosen = bin; }\n"
    "  }\n"
    "  BARRIER;\n"
    "  moments[ITEM] = best; owns[ITEM] = UINT(chosen);\n"
    "  BARRIER;\n"
    "  if (ITEM == 0) {\n"
    "    for (int i = 1; i < ITEMS; i++)\n"
    "      if (wide_add(moments[i], -best).x > best.x * 1e-12f) { best = moments[i]; chosen = "
    "INT(owns[i]); }\n"
    "    RESULT(0) = BITS(FLOAT(chosen));\n"
    "  }";

pxf_status pxf_generate_summary(pxf_generator *gen, const pxf_pass *pass, const pxf_target *target,
                                pxf_text *source, pxf_error *error)
{
    pxf_reduce reduce = pxf_pass_sink(pass)->primitive.reduce;
    int32_t items = target->compact || reduce.bins <= PXF_SHARED_BINS ? SUMMARY_ITEMS : 256;
    items = PXF_MIN(items, target->group_items);
    *gen = (pxf_generator){.schedule = {.pass = pass, .target = *target, .items = items},
                           .bindings = {.slots = {pxf_pass_sink(pass)->slot}, .buffer_count = 2},
                           .vectors = {1, 1}};
    gen->schedule.target.pointers = false;
    STATEMENT("#define COUNT(i) IN1(b1, 0u, i)");
    STATEMENT("#define RESULT(i) OUT1(%s, i)",
              pxf_emit_field(gen, PXF_FIELD_BASE, PXF_BUFFER_OUTPUT, 0));
    if (reduce.summary == PXF_SUMMARY_EXTENT) {
        STATEMENT("%s", extent);
        return pxf_emit_source(gen, source, error);
    }
    gen->wide_reals = true;
    pxf_emit_shared(gen, "uint", 1, "owns", items);
    pxf_emit_shared(gen, "uint", 1, "firsts", items);
    pxf_emit_shared(gen, "float", 2, "moments", items);
    STATEMENT("const int ITEMS = %d, BINS = %d, SHARE = %d;", items, reduce.bins,
              (reduce.bins + items - 1) / items);
    STATEMENT("%s", shares);
    STATEMENT("%s", reduce.summary == PXF_SUMMARY_RANKS ? ranks : split);
    return pxf_emit_source(gen, source, error);
}
