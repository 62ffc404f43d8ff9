/* The schedule and the kernel of a banded product. */
#include "gpu/gen/primitives/banded.h"

#include <math.h>
#include <string.h>

enum {
    /* From these radii on, a product was faster than plain sums for an 8K image. */
    LEAST_RADIUS = 5,
    LEAST_PRECISE_RADIUS = 19,
    MOST_RADIUS = 112, /* the tile then holds two patches of four channels more than the halo */
    /* A smaller group spends more on its halo, and a larger one waits longer at its barrier. */
    PATCHES_FOR_A_HALO_PATCH = 4,
    MOST_PATCHES = 16,
    MOST_UNROLLED_STEPS = 4,
    /* Two strips of rows share their loads. From this halo on, that is worth their registers. */
    MOST_STRIPS = 2,
    LEAST_HALO_FOR_STRIPS = 3,

    BLOCK_WIDTH = 8,
    BLOCK_PIXELS = 2 * BLOCK_WIDTH,
    MOST_SUMS = BLOCK_PIXELS * PXF_MAX_CHANNELS,
    VECTOR_BYTES = 16,
    STEP_BYTES = VECTOR_BYTES * PXF_SIMD_WIDTH, /* a vector for each item */
};

/* --- The schedule --- */

static const pxf_separable *window_at(const pxf_schedule *schedule, int32_t stage)
{
    return &schedule->pass->stages[stage].primitive.separable;
}

/* Half floats alone are up to 0.37 of a code off: a sixteenth each for the input and the sums, and
 * an eighth for each axis's weights. That is allowed only where the results go straight into bytes.
 * Elsewhere each number is the sum of two halves, which is as good as a float. */
static int32_t parts_of(const pxf_schedule *schedule, int32_t stage)
{
    const pxf_stage *sink = pxf_pass_sink(schedule->pass);
    const bool bytes = sink->primitive.kind == PXF_STAGE_STORE && sink->input.plain == stage &&
                       schedule->pass->slots[sink->slot].shape.type == PXF_U8;
    return bytes ? 1 : 2;
}

static bool is_mean(const pxf_separable *window, int32_t axis)
{
    double sum = 0;
    for (int32_t tap = 0; tap <= 2 * window->radius[axis]; tap++)
        sum += window->weights[axis][tap] >= 0 ? window->weights[axis][tap] : INFINITY;
    return sum < 1.001;
}

bool pxf_banded_suits(const pxf_schedule *schedule, int32_t stage)
{
    const pxf_pass *pass = schedule->pass;
    const pxf_stage *sum = &pass->stages[stage];
    const pxf_separable *window = window_at(schedule, stage);
    if (sum->primitive.kind != PXF_STAGE_SEPARABLE || window->combine != PXF_COMBINE_WEIGHTS ||
        window->has_bell)
        return false;
    const int32_t least = parts_of(schedule, stage) == 1 ? LEAST_RADIUS : LEAST_PRECISE_RADIUS;
    bool suits = true;
    for (int32_t axis = 0; axis < 2; axis++)
        suits = suits && window->radius[axis] >= least && window->radius[axis] <= MOST_RADIUS &&
                is_mean(window, axis);
    for (int32_t i = 0; i < pass->stage_count; i++)
        suits &= i == stage ||
                 !(schedule->stages[i].window.exists || schedule->stages[i].ops->resamples);
    for (int32_t c = 0; c < sum->channels; c++) {
        const pxf_facts facts = sum->input.code[sum->input.result[c]].facts;
        suits &= facts.low > -0.001 && facts.high < 1.001;
    }
    return suits;
}

static int32_t tap_cost(const pxf_stage *stage, int32_t radius_x, int32_t radius_y)
{
    (void)stage;
    return radius_x + radius_y;
}

/* Each SIMD group has one patch of the tile. Those at its right end are only the others' halo. */
static bool size_group(pxf_schedule *schedule)
{
    pxf_phase *tile = &schedule->phases[0];
    const int32_t halo = pxf_banded_steps(window_at(schedule, tile->stage), 0) - 1;
    const int32_t room = schedule->target.shared_bytes - pxf_schedule_other_bytes(schedule);
    const int32_t channels = pxf_phase_stage(schedule, tile)->channels;
    const int32_t patches = PXF_MIN(PXF_MIN(PATCHES_FOR_A_HALO_PATCH * halo, MOST_PATCHES),
                                    room / (2 * STEP_BYTES * channels));
    const bool strips = halo >= LEAST_HALO_FOR_STRIPS && channels < PXF_MAX_CHANNELS &&
                        parts_of(schedule, tile->stage) == 1;
    pxf_set_block(tile, 4, 4);
    pxf_set_block(pxf_schedule_sink(schedule), BLOCK_WIDTH, 2);
    schedule->items = patches * PXF_SIMD_WIDTH;
    schedule->size[0] = (patches - halo) * PXF_PATCH_WIDTH;
    schedule->size[1] = PXF_PATCH_HEIGHT * (strips ? MOST_STRIPS : 1);
    return patches > halo && schedule->items <= schedule->target.group_items;
}

/* --- The kernel --- */

typedef struct banded {
    int32_t stage, channels, parts, strips;
    const pxf_separable *window;
    bool codes; /* the input is multiplied as the denormal halves that its bytes are */
    pxf_name patch, lane;
} banded;

/* Sums come in fours, as an instruction makes them: two columns of one row, then of the next. */
static void multiply(pxf_generator *gen, const pxf_name left[4], const pxf_name right[2],
                     pxf_name sums[4])
{
    pxf_name product =
        pxf_code_let(&gen->code, "float4", "MULTIPLY(%s, %s, %s, %s, %s, %s, %s)", left[0], left[1],
                     left[2], left[3], right[0], right[1], pxf_emit_vector(gen, "FLOAT", sums, 4));
    for (int32_t i = 0; i < 4; i++)
        sums[i] = TEXT("%s.%c", product, "xyzw"[i]);
}

/* Two values as halves in a word; or for part 1, what those halves lack. */
static pxf_name pack(pxf_generator *gen, pxf_name a, pxf_name b, float scale, int32_t part)
{
    if (scale != 1) {
        a = LET_REAL("%s * %s", a, NUMBER(scale));
        b = LET_REAL("%s * %s", b, NUMBER(scale));
    }
    pxf_name word = LET_UINT("PACK_F16(%s, %s)", a, b);
    return part ? LET_UINT("PACK_F16(%s - F16_REAL(%s, 0), %s - F16_REAL(%s, 1))", a, word, b, word)
                : word;
}

/* The first step serves two samples of each word. */
static pxf_name pack_codes(pxf_generator *gen, pxf_name a, pxf_name b)
{
    const pxf_byte low = pxf_emit_byte(gen, a), high = pxf_emit_byte(gen, b);
    pxf_name both = LET_UINT("permute(%s, %s, %#xu)", low.word, high.word,
                             0x5410 + (low.index & 2) * 0x11 + (high.index & 2) * 0x1100);
    return LET_UINT("permute(%s, 0u, %#xu)", both,
                    0x4240 + (low.index & 1) + (high.index & 1) * 0x100);
}

/* Words of one vector of an axis's weights, for the step `counter` + `step`. */
static void read_weights(pxf_generator *gen, const banded *self, int32_t axis, pxf_name counter,
                         int32_t step, int32_t part, pxf_name *words)
{
    const int32_t vectors = axis ? 1 : 2;
    pxf_name start =
        LET_UINT("%s + UINT(%s * %d + %s * %d)",
                 pxf_emit_banded_weights(gen, self->stage, axis, self->parts), self->lane,
                 VECTOR_BYTES, counter, self->parts * vectors * STEP_BYTES);
    for (int32_t i = 0; i < 4 * vectors; i++) {
        const int32_t row = ((step + 1) * self->parts + part) * vectors + i / 4;
        words[i] = pxf_emit_word(gen, PXF_BUFFER_DATA, start, row * STEP_BYTES / 4 + i % 4, 4);
    }
}

/* Adds a patch of the input to the sums of each strip. `axes` are those with an edge to mind. */
static void add_rows(pxf_generator *gen, const banded *self, pxf_at at, uint32_t axes,
                     pxf_name counter, int32_t step, pxf_name *sums)
{
    const bool rolled = strcmp(counter, "0") != 0;
    at = pxf_emit_moved(gen, at, 1, rolled ? LET_INT("%s * %d", counter, PXF_PATCH_HEIGHT) : NULL);
    pxf_pixel block[4][4];
    for (int32_t i = 0; i < 16; i++)
        block[i % 4][i / 4] = pxf_emit_extended(
            gen, self->stage, pxf_at_plus(at, i % 4, step * PXF_PATCH_HEIGHT + i / 4), axes);
    const int32_t products = self->parts == 1 ? 1 : self->codes ? 2 : 3;
    for (int32_t i = 0; i < 4 * self->channels * self->strips * products; i++) {
        const int32_t x = i % 4, c = i / 4 % self->channels, product = i / 4 / self->channels;
        const int32_t strip = product % self->strips, kind = product / self->strips;
        if (!rolled && (step < strip || step - strip >= pxf_banded_steps(self->window, 1)))
            continue;
        pxf_name weights[4], pairs[2];
        read_weights(gen, self, 1, counter, step - strip, kind == 1, weights);
        for (int32_t k = 0; k < 2; k++) {
            pxf_name a = block[x][2 * k].channel[c], b = block[x][2 * k + 1].channel[c];
            pairs[k] = self->codes ? pack_codes(gen, a, b)
                                   : pack(gen, a, b, self->parts == 1 ? 1 : 0x1p14F, kind == 2);
        }
        multiply(gen, weights, pairs, &sums[(strip * self->channels + c) * BLOCK_PIXELS + 4 * x]);
    }
}

static void add_all_rows(pxf_generator *gen, const banded *self, pxf_at at, bool inside,
                         pxf_name *sums)
{
    const int32_t steps = pxf_banded_steps(self->window, 1) + self->strips - 1;
    const int32_t count = self->strips * self->channels * BLOCK_PIXELS;
    const bool cheap = inside && pxf_has_cheap_input(&gen->schedule, self->stage);
    const int32_t turn = cheap ? 2 : 1;
    const int32_t looped = cheap && steps <= MOST_UNROLLED_STEPS ? 0 : steps / turn * turn;
    pxf_fill_names(sums, (size_t)count, "0.0f");
    if (looped) {
        pxf_carry carry = pxf_code_carry(&gen->code, sums, count);
        pxf_name counter = pxf_code_loop(&gen->code, "0", TEXT("%d", looped), turn);
        for (int32_t step = 0; step < turn; step++)
            add_rows(gen, self, at, inside ? 2 : 3, counter, step, sums);
        pxf_code_close_carry(&gen->code, &carry);
    }
    for (int32_t step = looped; step < steps; step++)
        add_rows(gen, self, at, 2, "0", step, sums);
}

/* A patch that reaches beyond the image's side is read pixel by pixel. */
static void sum_columns(pxf_generator *gen, const banded *self, pxf_name *sums)
{
    const int32_t count = self->strips * self->channels * BLOCK_PIXELS;
    pxf_name left =
        LET_INT("x0 + %s * %d - %d", self->patch, PXF_PATCH_WIDTH, pxf_banded_lead(self->window));
    const pxf_at at = {{LET_INT("%s + (%s & 28)", left, self->lane),
                        LET_INT("y0 + (%s & 3) * 4 - %d", self->lane, self->window->radius[1])},
                       .align = 4};
    pxf_name inside = LET_BOOL("%s >= 0 && %s + %d <= %s", left, left, PXF_PATCH_WIDTH,
                               pxf_emit_input_size(gen, self->stage, 0));
    pxf_fill_names(sums, (size_t)count, "0.0f");
    const pxf_carry carry = pxf_code_carry(&gen->code, sums, count);
    for (int32_t branch = 0; branch < 2; branch++) {
        OPEN("%s", branch ? "else" : TEXT("if (%s)", inside));
        add_all_rows(gen, self, at, !branch, sums);
        pxf_code_close_carry(&gen->code, &carry);
    }
}

/* What the sums down the columns are multiplied by for the tile, which puts the largest near 2^14
 * if small ones are to keep their precision. */
static float tile_scale(const banded *self)
{
    return self->parts == 1 ? 1 : self->codes ? 0x1p16F : 0x1p-14F;
}

/* The vector of the tile for one half of a block's width. */
static pxf_name tile_vector(pxf_generator *gen, const banded *self, pxf_name patch, int32_t channel,
                            int32_t half)
{
    return TEXT("tile0[%s + %d]",
                LET_INT("%s * %d + %s", patch, 2 * self->channels * PXF_SIMD_WIDTH, self->lane),
                (2 * channel + half) * PXF_SIMD_WIDTH);
}

static void write_tile(pxf_generator *gen, const banded *self, const pxf_name *sums, int32_t part)
{
    for (int32_t i = 0; i < 2 * self->channels; i++) {
        pxf_name words[4];
        /* The instruction for column x of the 4x4 blocks has made pixels x and x + 4. */
        for (int32_t k = 0; k < 4; k++) {
            const pxf_name *first = &sums[i / 2 * BLOCK_PIXELS + k / 2 * 8 + k % 2 * 2 + i % 2];
            words[k] = pack(gen, first[0], first[4], tile_scale(self), part);
        }
        STATEMENT("%s = %s;", tile_vector(gen, self, self->patch, i / 2, i % 2),
                  pxf_emit_vector(gen, "UINT", words, 4));
    }
    STATEMENT("BARRIER;");
}

static void add_patch(pxf_generator *gen, const banded *self, pxf_name counter, int32_t step,
                      int32_t weight_parts, pxf_name *sums)
{
    pxf_name patch = LET_INT("%s + %s + %d", self->patch, counter, step);
    for (int32_t i = 0; i < 2 * self->channels * weight_parts; i++) {
        const int32_t c = i % self->channels, half = i / self->channels % 2;
        pxf_name weights[8], pairs[4];
        read_weights(gen, self, 0, counter, step, i / self->channels / 2, weights);
        pxf_name vector =
            pxf_code_let(&gen->code, "uint4", "%s", tile_vector(gen, self, patch, c, half));
        for (int32_t k = 0; k < 4; k++)
            pairs[k] = TEXT("%s.%c", vector, "xyzw"[k]);
        for (int32_t j = 0; j < 4; j++)
            multiply(gen, pairs, &weights[2 * half - j + 3], &sums[c * BLOCK_PIXELS + 4 * j]);
    }
}

static void sum_rows(pxf_generator *gen, const banded *self, int32_t weight_parts, pxf_name *sums)
{
    const int32_t steps = pxf_banded_steps(self->window, 0);
    if (steps <= MOST_UNROLLED_STEPS) {
        for (int32_t step = 0; step < steps; step++)
            add_patch(gen, self, "0", step, weight_parts, sums);
        return;
    }
    const pxf_carry carry = pxf_code_carry(&gen->code, sums, self->channels * BLOCK_PIXELS);
    add_patch(gen, self, pxf_code_loop(&gen->code, "0", TEXT("%d", steps), 1), 0, weight_parts,
              sums);
    pxf_code_close_carry(&gen->code, &carry);
}

static void finish_block(pxf_generator *gen, const banded *self, int32_t strip,
                         const pxf_name *sums)
{
    const double input_scale = self->codes ? 255 * 0x1p-24 : self->parts == 1 ? 1 : 0x1p14;
    const double scale = ldexp(input_scale * tile_scale(self), 2 * PXF_WEIGHT_SHIFT);
    const pxf_at at = {{LET_INT("x0 + %s * %d + (%s & 3) * %d", self->patch, PXF_PATCH_WIDTH,
                                self->lane, BLOCK_WIDTH),
                        LET_INT("y0 + (%s >> 2) * 2 + %d", self->lane, strip * PXF_PATCH_HEIGHT)},
                       .align = BLOCK_WIDTH};
    const pxf_emit_ops *sink = pxf_emit_ops_of(gen, gen->phase->stage);
    OPEN("if (%s)", sink->wants_block(gen, at));
    for (int32_t i = 0; i < self->channels * BLOCK_PIXELS; i++) {
        const int32_t x = i % BLOCK_PIXELS / 4 * 2 + i % 2, y = i % 4 / 2;
        gen->windows[self->stage].pixel[y * BLOCK_WIDTH + x].channel[i / BLOCK_PIXELS] =
            LET_REAL("%s * %s", sums[i], NUMBER((float)(1 / scale)));
    }
    pxf_block results;
    for (int32_t i = 0; i < BLOCK_PIXELS; i++)
        results.pixel[i] = pxf_emit_program(gen, gen->phase->stage,
                                            pxf_at_plus(at, i % BLOCK_WIDTH, i / BLOCK_WIDTH));
    sink->take_block(gen, at, &results);
    CLOSE();
}

/* The tile takes one part of one strip at a time, while the rest wait in registers. */
static void emit_strip(pxf_generator *gen, const banded *self, int32_t strip,
                       const pxf_name *columns)
{
    pxf_name sums[MOST_SUMS];
    const int32_t count = self->channels * BLOCK_PIXELS;
    pxf_fill_names(sums, (size_t)count, "0.0f");
    for (int32_t part = self->parts - 1; part >= 0; part--) {
        if (strip || part < self->parts - 1)
            STATEMENT("BARRIER;");
        write_tile(gen, self, columns, part);
        const pxf_carry carry = pxf_code_carry(&gen->code, sums, part ? count : 0);
        OPEN("if (%s < %d)", self->patch, gen->schedule.size[0] / PXF_PATCH_WIDTH);
        sum_rows(gen, self, self->parts - part, sums);
        if (!part)
            finish_block(gen, self, strip, sums);
        pxf_code_close_carry(&gen->code, &carry);
    }
}

static void emit_phases(pxf_generator *gen)
{
    const pxf_schedule *schedule = &gen->schedule;
    const int32_t stage = gen->phase->stage;
    const banded self = {.stage = stage,
                         .channels = pxf_stage_at(gen, stage)->channels,
                         .parts = parts_of(schedule, stage),
                         .strips = schedule->size[1] / PXF_PATCH_HEIGHT,
                         .window = window_at(schedule, stage),
                         .codes = pxf_takes_codes(pxf_stage_at(gen, stage)),
                         .patch = LET_INT("ITEM >> 5"),
                         .lane = LET_INT("ITEM & 31")};
    gen->f16 = gen->matrices = true;
    pxf_emit_shared(gen, "uint", 4, "tile0", 2 * self.channels * schedule->items);
    pxf_name columns[MOST_STRIPS * MOST_SUMS];
    sum_columns(gen, &self, columns);
    gen->phase++;
    for (int32_t strip = 0; strip < self.strips; strip++)
        emit_strip(gen, &self, strip, &columns[strip * self.channels * BLOCK_PIXELS]);
}

const pxf_emit_ops pxf_gpu_banded = {
    .schedule = {.tap_cost = tap_cost, .size_group = size_group},
    .phases = emit_phases,
};
