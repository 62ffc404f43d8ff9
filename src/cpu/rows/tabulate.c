/* Making the tables of lookup.c. This runs whenever a live value changes, so its loops are written
 * for the compiler to vectorise. */
#include "cpu/rows/vector.h"

enum { ENTRIES = 256, SEGMENT = 16, FRACTION_BITS = 16 };

/* Each value in 16.16 fixed point. Like the table's words, it wraps. */
static void to_fixed_point(uint32_t *restrict fixed, const pxf_lookup_values *values)
{
    /* Adding this leaves the whole number in a double's low bits. */
    const double shifter = 0x1.8p52;
    const double scale = values->scale * (1 << FRACTION_BITS);
    const double offset = values->offset * (1 << FRACTION_BITS);
    float held[ENTRIES];
    for (int32_t i = 0; i < ENTRIES; i += LANES) {
        const vf32 entries = (vf32)load(values->entries + i, 0);
        store(held + i, 0,
              (vu8)min_f32(max_f32(entries, splat(values->least)), splat(values->most)));
    }
    for (int32_t i = 0; i < ENTRIES; i++) {
        const double shifted = held[i] * scale + offset + shifter;
        uint64_t bits;
        memcpy(&bits, &shifted, sizeof bits);
        fixed[i] = (uint32_t)bits;
    }
}

INLINE uint16_t nearest_word(uint32_t fixed)
{
    return (uint16_t)((fixed + (1 << (FRACTION_BITS - 1))) >> FRACTION_BITS);
}

INLINE uint16_t nearest_to(double number)
{
    return (uint16_t)(int32_t)(number + (number < 0 ? -0.5 : 0.5));
}

INLINE void set_word(uint8_t halves[2][SEGMENT], int32_t index, uint16_t word)
{
    halves[0][index] = (uint8_t)word;
    halves[1][index] = (uint8_t)(word >> 8);
}

INLINE int32_t times_q15(int32_t a, int32_t t)
{
    return ((int16_t)a * t + (1 << 14)) >> 15;
}

/* Fits a parabola through three points near Chebyshev's, and raises it to the middle of its errors.
 * Returns the greatest error, in 16.16. */
static int64_t fit_segment(pxf_lookup *table, int32_t segment, const uint32_t *restrict fixed)
{
    /* Entries 1 and 14 lie this far on each side of the middle, where t spans 8 entries. */
    const double reach = 6.5 / 8, one = 1 << FRACTION_BITS;
    const double left = (int32_t)(fixed[1] - fixed[8]) / one;
    const double right = (int32_t)(fixed[14] - fixed[8]) / one;
    const double middle = (int32_t)(fixed[7] - fixed[8]) / one / 2;
    const double curve = (left + right - 2 * middle) * (0.5 / (reach * reach - 1.0 / 256));
    const uint16_t bend = nearest_to(curve),
                   slope = nearest_to((right - left) * (0.5 / reach) + curve / 8);
    int32_t rises[SEGMENT], least = INT32_MAX, most = INT32_MIN;
#pragma GCC unroll 1
    for (int32_t i = 0; i < SEGMENT; i++) {
        const int32_t t = (i - 8) * 4096;
        rises[i] = times_q15(slope + times_q15(bend, t), t);
        const int32_t rest = (int32_t)(fixed[i] - fixed[8] - ((uint32_t)rises[i] << FRACTION_BITS));
        least = PXF_MIN(least, rest);
        most = PXF_MAX(most, rest);
    }
    const uint16_t base = nearest_word(fixed[8] + (uint32_t)(((int64_t)least + most) / 2));
    for (int32_t i = 0; i < SEGMENT; i++)
        table->words[segment * SEGMENT + i] = (uint16_t)(base + rises[i]);
    set_word(table->terms[0], segment, base);
    set_word(table->terms[1], segment, slope);
    set_word(table->terms[2], segment, bend);
    const int64_t raised = (int32_t)(((uint32_t)base << FRACTION_BITS) - fixed[8]);
    return PXF_MAX(most - raised, raised - least);
}

static void derive_byte_tables(pxf_lookup *table)
{
    for (int32_t i = 0; i < ENTRIES; i++) {
        table->low[i] = (uint8_t)table->words[i];
        table->high[i] = (uint8_t)(table->words[i] >> 8);
    }
    EACH (k, 2 * ENTRIES / SEGMENT) {
        const int32_t row = k % SEGMENT;
        const uint8_t *bytes = (k < SEGMENT ? table->low : table->high) + row * SEGMENT;
        store_piece(table->changes, k * SEGMENT,
                    load_piece(bytes, 0) - (row % 8 ? load_piece(bytes, -SEGMENT) : (piece){0}));
    }
    memcpy(table->first[0], table->low, SEGMENT);
    memcpy(table->first[1], table->high, SEGMENT);
}

static double tabulate(pxf_lookup *table, const pxf_lookup_values *values, double allowed)
{
    uint32_t fixed[ENTRIES];
    to_fixed_point(fixed, values);
    memset(table->terms, 0, sizeof table->terms);
    double error = 0.5;
    for (int32_t i = SEGMENT; i < ENTRIES && error <= allowed; i += SEGMENT) {
        const double worst =
            (double)fit_segment(table, i / SEGMENT, fixed + i) / (1 << FRACTION_BITS);
        error = PXF_MAX(error, worst);
    }
    table->is_curve = error <= allowed;
    /* The first segment is where curves such as gamma's are steepest, so it is kept as it is. */
    for (int32_t i = 0; i < (table->is_curve ? SEGMENT : ENTRIES); i++)
        table->words[i] = nearest_word(fixed[i]);
    derive_byte_tables(table);
    return table->is_curve ? error : 0.5;
}

void AT_LEVEL(pxf_rows_tabulate)(pxf_rows *rows)
{
    rows->tabulate = tabulate;
}
