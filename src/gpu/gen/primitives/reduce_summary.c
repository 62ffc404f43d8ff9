/* The kernel that turns a reduction's counters into its result, with one group for each image, or
 * for each of its tiles. */
#include "gpu/gen/primitives/primitives.h"

enum { FEW_ITEMS = 64, MANY_ITEMS = 256 };

static const char extent[] =
    "for (int i = 0; ITEM == 0 && i < 2; i++) {\n"
    "    uint key = i == 0 ? ~COUNT(1) : COUNT(0);\n"
    "    RESULT(i) = COUNT(0) == 0u ? 0u : key >= 0x80000000u ? key ^ 0x80000000u : ~key;\n"
    "  }";

/* With the low word taken as signed, a small negative sum does not cancel. */
static const char mean[] = "float high = FLOAT(INT(COUNT(1) + (COUNT(0) >> 31)));\n"
                           "  float sum = high * 4294967296.0f + FLOAT(INT(COUNT(0)));\n"
                           "  if (ITEM == 0) RESULT(0) = BITS(sum / all_parts);";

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

static const char totals[] = "for (int bin = start; bin < end; bin++) {\n"
                             "    before += COUNT(bin);\n"
                             "    RESULT(bin) = BITS(FLOAT(before));\n"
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

bool pxf_emit_summary(pxf_generator *gen, int32_t stage)
{
    const pxf_target *target = &gen->schedule.target;
    pxf_reduce reduce = pxf_stage_at(gen, stage)->primitive.reduce;
    int32_t items = target->compact || reduce.bins <= PXF_SHARED_BINS ? FEW_ITEMS : MANY_ITEMS;
    items = gen->schedule.items = PXF_MIN(items, target->group_items);
    gen->vectors[PXF_BUFFER_OUTPUT] = gen->vectors[PXF_FIRST_INPUT] = 1;
    STATEMENT("#define COUNT(i) IN1(b%d, %s, i)", PXF_FIRST_INPUT, pxf_emit_counters(gen));
    STATEMENT("#define RESULT(i) OUT1(%s, i)",
              pxf_emit_field(gen, PXF_FIELD_BASE, PXF_BUFFER_OUTPUT, 0));
    if (reduce.summary == PXF_SUMMARY_EXTENT) {
        STATEMENT("%s", extent);
        return true;
    }
    if (reduce.summary == PXF_SUMMARY_MEAN) {
        STATEMENT("float all_parts = FLOAT(%s) * FLOAT(%s) * %s;",
                  pxf_emit_input_size(gen, stage, 0), pxf_emit_input_size(gen, stage, 1),
                  NUMBER(PXF_MEAN_PARTS));
        STATEMENT("%s", mean);
        return true;
    }
    STATEMENT("const int ITEMS = %d, BINS = %d, SHARE = %d;", items, reduce.bins,
              (reduce.bins + items - 1) / items);
    if (reduce.summary == PXF_SUMMARY_TILE_SHARES) {
        pxf_emit_tile_shares(gen, stage);
        return true;
    }
    gen->wide_reals = true;
    pxf_emit_shared(gen, "uint", 1, "owns", items);
    pxf_emit_shared(gen, "uint", 1, "firsts", items);
    pxf_emit_shared(gen, "float", 2, "moments", items);
    STATEMENT("%s", shares);
    STATEMENT("%s", reduce.summary == PXF_SUMMARY_RANKS    ? ranks
                    : reduce.summary == PXF_SUMMARY_TOTALS ? totals
                                                           : split);
    return true;
}
