/* Reductions by tiles. A group counts the few tiles at its corner in shared memory, which for a
 * large image are all that it meets, and any others straight into the counters. */
#include "gpu/gen/primitives/primitives.h"

enum { ACROSS = PXF_SHARED_TILES_ACROSS, DOWN = PXF_SHARED_TILES_DOWN };

typedef struct share_words {
    uint32_t size[2], most;
} share_words;

static void bind_share(const pxf_gpu_binding *binding, int32_t index, void *words)
{
    (void)index;
    const pxf_stage *sink = pxf_pass_sink(binding->schedule->pass);
    const pxf_reduce *reduce = &sink->primitive.reduce;
    *(share_words *)words = (share_words){{(uint32_t)(sink->input_width / reduce->tiles[0]),
                                           (uint32_t)(sink->input_height / reduce->tiles[1])},
                                          reduce->most};
}

PXF_SECTION(share);

static const pxf_reduce *reduce_of(const pxf_generator *gen)
{
    return &pxf_pass_sink(gen->schedule.pass)->primitive.reduce;
}

static pxf_name tile_of(pxf_generator *gen, pxf_at at, int32_t axis)
{
    return LET_INT("INT(UINT(%s) / %s)", pxf_emit_coordinate(gen, at, axis),
                   LIVE_AT(share, 0, size, axis));
}

static pxf_name counter_at(pxf_generator *gen, pxf_name column, pxf_name row, pxf_name bin)
{
    return TEXT("((%s) * %d + %s) * %d + %s", row, reduce_of(gen)->tiles[0], column,
                reduce_of(gen)->bins, bin);
}

pxf_name pxf_emit_tile_counter(pxf_generator *gen, pxf_at at, pxf_name bin)
{
    return LET_INT("%s", counter_at(gen, tile_of(gen, at, 0), tile_of(gen, at, 1), bin));
}

static pxf_name open_shared_counters(pxf_generator *gen)
{
    return pxf_code_loop(&gen->code, "ITEM", TEXT("%d", ACROSS * DOWN * reduce_of(gen)->bins),
                         gen->schedule.items);
}

void pxf_emit_start_shared_tiles(pxf_generator *gen)
{
    const pxf_at corner = {.base = {"x0", "y0"}};
    pxf_emit_shared(gen, "uint", 1, "counts", ACROSS * DOWN * reduce_of(gen)->bins);
    STATEMENT("int first_column = %s, first_row = %s;", tile_of(gen, corner, 0),
              tile_of(gen, corner, 1));
    STATEMENT("counts[%s] = 0u;", open_shared_counters(gen));
    CLOSE();
    STATEMENT("BARRIER;");
}

void pxf_emit_count_in_shared_tile(pxf_generator *gen, pxf_at at, pxf_name bin, pxf_name within)
{
    pxf_name tile[] = {tile_of(gen, at, 0), tile_of(gen, at, 1)};
    pxf_name column = LET_INT("%s - first_column", tile[0]);
    pxf_name row = LET_INT("%s - first_row", tile[1]);
    OPEN("if (%s)", within);
    STATEMENT("if (%s < %d && %s < %d) ATOMIC_ADD(counts[(%s * %d + %s) * %d + %s], 1u);", column,
              ACROSS, row, DOWN, row, ACROSS, column, reduce_of(gen)->bins, bin);
    STATEMENT("else ATOMIC_ADD(OUT1(counters_start, %s), 1u);",
              counter_at(gen, tile[0], tile[1], bin));
    CLOSE();
}

void pxf_emit_finish_shared_tiles(pxf_generator *gen)
{
    const int32_t bins = reduce_of(gen)->bins;
    STATEMENT("BARRIER;");
    pxf_name i = open_shared_counters(gen);
    STATEMENT("if (counts[%s] != 0u) ATOMIC_ADD(OUT1(counters_start, %s), counts[%s]);", i,
              counter_at(gen, TEXT("first_column + %s / %d %% %d", i, bins, ACROSS),
                         TEXT("first_row + %s / %d", i, bins * ACROSS), TEXT("%s %% %d", i, bins)),
              i);
    CLOSE();
}

/* Each item takes a share of the bins, and learns what is kept before it and what is cut in all. */
static const char shares[] =
    "int start = ITEM * SHARE, end = min(start + SHARE, BINS);\n"
    "  uint kept = 0u, total = 0u, before = 0u;\n"
    "  for (int bin = start; bin < end; bin++) {\n"
    "    uint count = COUNT(counters + bin);\n"
    "    kept += min(count, limit); total += count;\n"
    "  }\n"
    "  kepts[ITEM] = kept; totals[ITEM] = total;\n"
    "  BARRIER;\n"
    "  kept = total = 0u;\n"
    "  for (int i = 0; i < ITEMS; i++) {\n"
    "    if (i == ITEM) before = kept;\n"
    "    kept += kepts[i]; total += totals[i];\n"
    "  }\n"
    "  uint even = (total - kept) / UINT(BINS), rest = (total - kept) % UINT(BINS);\n"
    "  uint apart = UINT(BINS) / max(rest, 1u);\n"
    "  for (int bin = start; bin < end; bin++) {\n"
    "    before += min(COUNT(counters + bin), limit);\n"
    "    uint so_far = before + even * UINT(bin + 1) + min(UINT(bin) / apart + 1u, rest);\n"
    "    RESULT(entries + bin * TILES) = BITS(FLOAT(so_far) / FLOAT(max(total, 1u)));\n"
    "  }";

void pxf_emit_tile_shares(pxf_generator *gen, int32_t stage)
{
    pxf_emit_shared(gen, "uint", 1, "kepts", gen->schedule.items);
    pxf_emit_shared(gen, "uint", 1, "totals", gen->schedule.items);
    STATEMENT("const int TILES = %d;", pxf_stage_at(gen, stage)->primitive.reduce.tiles[0]);
    STATEMENT("uint limit = %s;", LIVE(share, 0, most));
    STATEMENT("int counters = %s, entries = group_y * INT(%s / 4u) + group_x;",
              counter_at(gen, "group_x", "group_y", "0"),
              pxf_emit_field(gen, PXF_FIELD_STRIDE, PXF_BUFFER_OUTPUT, 0));
    STATEMENT("%s", shares);
}
