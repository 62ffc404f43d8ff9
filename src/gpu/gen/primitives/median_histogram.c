/* Medians of 8-bit codes. An item slides a window down one column of one channel, and counts its
 * codes in shared memory: each step takes a row off and puts one on, and the median moves a little.
 */
#include "gpu/gen/primitives/median.h"

typedef struct slider {
    int32_t stage, radius;
    int32_t per_word; /* log2 of the counters in a word */
    pxf_name x, channel;
    pxf_name median, below; /* variables: a code, and how many in the window are less */
} slider;

/* Each item keeps to its own bank. */
static pxf_name counter_word(pxf_generator *gen, const slider *window, pxf_name code)
{
    return TEXT("counters[(%s >> %d) * %d + ITEM]", code, window->per_word, PXF_SIMD_WIDTH);
}

static pxf_name counter_shift(pxf_generator *gen, const slider *window, pxf_name code)
{
    return TEXT("((%s << %d) & 31)", code, 5 - window->per_word);
}

static pxf_name counter(pxf_generator *gen, const slider *window, pxf_name code)
{
    return TEXT("INT(%s >> %s & %du)", counter_word(gen, window, code),
                counter_shift(gen, window, code), window->per_word == 2 ? 255 : 65535);
}

static pxf_name read_code(pxf_generator *gen, const slider *window, pxf_at at)
{
    pxf_pixel pixel = pxf_emit_extended(gen, window->stage, at, 3);
    pxf_name code = pxf_emit_code(gen, pixel.channel[0], 255);
    for (int32_t c = 1; c < pxf_stage_at(gen, window->stage)->channels; c++)
        code = LET_UINT("%s == %d ? %s : %s", window->channel, c,
                        pxf_emit_code(gen, pixel.channel[c], 255), code);
    return LET_INT("INT(%s)", code);
}

/* Counts some taps of a row `change` times more. All are read first, so that the reads overlap. */
static void count_taps(pxf_generator *gen, const slider *window, pxf_at at, int32_t taps,
                       pxf_name change)
{
    pxf_name codes[8];
    for (int32_t i = 0; i < taps; i++)
        codes[i] = read_code(gen, window, pxf_at_plus(at, i, 0));
    for (int32_t i = 0; i < taps; i++) {
        STATEMENT("ATOMIC_ADD(%s, UINT(%s) << %s);", counter_word(gen, window, codes[i]), change,
                  counter_shift(gen, window, codes[i]));
        STATEMENT("%s += %s < %s ? %s : 0;", window->below, codes[i], window->median, change);
    }
}

static void count_row(pxf_generator *gen, const slider *window, pxf_name y, pxf_name change)
{
    int32_t side = 2 * window->radius + 1, run = gen->schedule.target.compact ? 1 : 8;
    int32_t looped = side / run * run;
    pxf_at at = {{window->x, y}, {-window->radius, 0}, 1};
    pxf_name column = pxf_code_loop(&gen->code, "0", TEXT("%d", looped), run);
    count_taps(gen, window, pxf_emit_moved(gen, at, 0, column), run, change);
    CLOSE();
    count_taps(gen, window, pxf_at_plus(at, looped, 0), side - looped, change);
}

static void settle_median(pxf_generator *gen, const slider *window)
{
    int32_t side = 2 * window->radius + 1, half = side * side / 2;
    pxf_name median = window->median, below = window->below, here = counter(gen, window, median);
    STATEMENT("while (%s > %d && %s > 0) { %s--; %s -= %s; }", below, half, median, median, below,
              here);
    STATEMENT("while (%s + %s <= %d && %s < 255) { %s += %s; %s++; }", below, here, half, median,
              below, here, median);
}

void pxf_emit_sliding_medians(pxf_generator *gen)
{
    const pxf_phase *tile = gen->phase;
    int32_t radius = pxf_stage_at(gen, tile->stage)->primitive.median.radius;
    int32_t words = pxf_histogram_words(radius), width = tile->region.width;
    pxf_emit_shared(gen, "uint", 1, "counters", words * PXF_SIMD_WIDTH);
    pxf_name item =
        pxf_code_loop(&gen->code, "ITEM", TEXT("%d", width * tile->planes), gen->schedule.items);
    pxf_name column = LET_INT("INT(UINT(%s) %% %du)", item, width);
    slider window = {tile->stage,
                     radius,
                     pxf_counts_in_bytes(radius) ? 2 : 1,
                     LET_INT("x0 + %s", column),
                     LET_INT("INT(UINT(%s) / %du)", item, width),
                     pxf_code_variable(&gen->code, "int", "128"),
                     pxf_code_variable(&gen->code, "int", "0")};
    STATEMENT("for (int i = 0; i < %d; i++) counters[i * %d + ITEM] = 0u;", words, PXF_SIMD_WIDTH);
    /* The next phase reads whole blocks of rows. */
    int32_t tall = tile[1].block[1];
    pxf_name rows = LET_INT("min((%s - y0 + %d) / %d * %d, %d)", pxf_emit_covered_row(gen, true),
                            tall, tall, tall, tile->rows);
    pxf_name row = pxf_code_loop(&gen->code, TEXT("%d", -2 * radius), rows, 1);
    /* One body serves the row that leaves, if there is one yet, and the row that enters. */
    pxf_name change = pxf_code_loop(&gen->code, TEXT("%s > 0 ? -1 : 1", row), "2", 2);
    count_row(gen, &window,
              LET_INT("y0 + %s + (%s > 0 ? %d : %d)", row, change, radius, -radius - 1), change);
    CLOSE();
    OPEN("if (%s >= 0)", row);
    settle_median(gen, &window);
    STATEMENT("tile%d[(%s * %d + %s) * %d + %s] = FLOAT(%s) * %s;",
              (int)(tile - gen->schedule.phases), window.channel, tile->rows, row, tile->pitch,
              column, window.median, NUMBER(1.0F / 255));
    CLOSE();
    CLOSE();
    CLOSE();
}
