/* Gradients, and their crests. Sizes are never negative, so as floats too they are in the order of
 * their bits, and the direction in the lowest two cannot outweigh a difference in size. */
#include "cpu/rows/vector.h"

/* A direction names the two neighbours that a crest must stand above. */
enum { ACROSS, DOWN, FALLING, RISING, DIRECTIONS };

#define PICK(mask, yes, no) (((mask) & (yes)) | (~(mask) & (no)))

/* From masks: whether the gradient is near each axis, and whether its parts differ in sign. */
#define DIRECTION(is_across, is_down, differ) (~(is_across)&PICK(is_down, DOWN, FALLING - (differ)))

/* Declares gx and gy. TAP(row, column) reads one of the nine samples. */
#define SOBEL(type, TAP)                                                                           \
    const type falling = TAP(2, 2) - TAP(0, 0), rising = TAP(0, 2) - TAP(2, 0);                    \
    const type level = TAP(1, 2) - TAP(1, 0), upright = TAP(2, 1) - TAP(0, 1);                     \
    const type gx = falling + rising + level + level, gy = falling - rising + upright + upright

#if VECTOR_BYTES > 16
INLINE vi16 size_of_words(vi16 v)
{
    return (vi16)X86(abs_epi16)((native)v);
}

INLINE vi16 times_axis_slope(vi16 v)
{
    return (vi16)X86(mulhi_epi16)((native)v, X86(set1_epi16)(2 * PXF_AXIS_SLOPE));
}
#else
INLINE vi16 size_of_words(vi16 v)
{
    return (vi16)max_integers(PXF_ELEMENT_I16, (vu8)v, (vu8)-v);
}

INLINE vi16 times_axis_slope(vi16 v)
{
    return __builtin_convertvector(
        __builtin_convertvector(v, VECTOR(int32_t, WORDS)) * PXF_AXIS_SLOPE >> 15, vi16);
}
#endif

INLINE void gradients_in_words(int32_t channels, void *out, const void *const *given, size_t count)
{
    const void *in[3 * PXF_MAX_CHANNELS];
    memcpy(in, given, 3 * sizeof *in * channels);
    for (size_t i = 0; i < count; i += WORDS) {
        vi16 x = {0}, y = {0}, size = {0};
        EACH (c, channels) {
#define TAP(row, column) ((vi16)load_widened(at(in[3 * c + (row)], i + (column))))
            SOBEL(vi16, TAP);
#undef TAP
            const vi16 own = size_of_words(gx) + size_of_words(gy), is_larger = own > size;
            x = c ? PICK(is_larger, gx, x) : gx;
            y = c ? PICK(is_larger, gy, y) : gy;
            size = c ? PICK(is_larger, own, size) : own;
        }
        /* The product is whole only for 0, so its whole part decides as the product would. */
        const vi16 ax = size_of_words(x), ay = size_of_words(y), slope = times_axis_slope(ax);
        store(out, 2 * i,
              (vu8)(size << 2 | DIRECTION(ay <= slope, ay > ax + ax + slope, (x ^ y) >> 15)));
    }
}

INLINE void gradients_in_floats(pxf_element element, void *out, const void *const *in,
                                int32_t channels, bool squares, size_t count)
{
    for (size_t i = 0; i < count; i += LANES) {
        vf32 x = {0}, y = {0}, size = {0};
        for (int32_t c = 0; c < channels; c++) {
#define TAP(row, column) load_codes(element, in[3 * c + (row)], i + (column))
            SOBEL(vf32, TAP);
#undef TAP
            const vf32 own = squares ? mad(gx, gx, gy * gy) : absolute(gx) + absolute(gy);
            const vi32 is_larger = own > size;
            x = choose(is_larger, gx, x);
            y = choose(is_larger, gy, y);
            size = max_f32(own, size);
        }
        const vf32 ax = absolute(x), ay = absolute(y), slope = ax * (PXF_AXIS_SLOPE * 0x1p-15F);
        store(out, 4 * i,
              (vu8)(((vi32)size & -DIRECTIONS) |
                    DIRECTION(ay<slope, ay - (ax + ax)> slope, ((vi32)x ^ (vi32)y) >> 31)));
    }
}

static void gradients(void *out, const void *const *in, int32_t channels, const pxf_ridge *ridge,
                      size_t count)
{
    if (!ridge->bytes) {
        gradients_in_floats(PXF_ELEMENT_F32, out, in, channels, ridge->squares, count);
    } else if (ridge->squares) {
        gradients_in_floats(PXF_ELEMENT_U8, out, in, channels, true, count);
    } else {
        EACH (k, PXF_MAX_CHANNELS) {
            if (channels == k + 1)
                gradients_in_words(k + 1, out, in, count);
        }
    }
}

/* Defines a function for one vector of codes. `low` and `high` have the greatest direction. Along
 * an axis, a crest may be level with the neighbour after it. */
#define DEFINE_MARK(name, type, bytes)                                                             \
    INLINE type name(const void *const in[3], size_t i, type low, type high)                       \
    {                                                                                              \
        type taps[3][3];                                                                           \
        EACH (k, 9)                                                                                \
            taps[k / 3][k % 3] = (type)load(in[k / 3], (i + k % 3) * (bytes));                     \
        const type own = taps[1][1], size = own & -DIRECTIONS;                                     \
        const type is_odd = (own & 1) == 1, is_diagonal = (own & FALLING) == FALLING;              \
        const type before = PICK(is_diagonal, PICK(is_odd, taps[0][2], taps[0][0]),                \
                                 PICK(is_odd, taps[0][1], taps[1][0]));                            \
        const type after = PICK(is_diagonal, PICK(is_odd, taps[2][0], taps[2][2]),                 \
                                PICK(is_odd, taps[2][1], taps[1][2]));                             \
        return (before < size) & (((after & -DIRECTIONS) | (is_diagonal & 1)) <= size) &           \
               (own > low) & (PXF_WEAK_CODE | ((own > high) & UINT8_MAX));                         \
    }

DEFINE_MARK(mark_words, vi16, 2)
DEFINE_MARK(mark_floats, vi32, 4)

static vi16 level_in_words(float level)
{
    const float largest = 8 * UINT8_MAX;
    return (vi16){0} + (int16_t)((int32_t)PXF_MIN(level, largest) * DIRECTIONS + RISING);
}

static void ridges(uint8_t *out, const void *const *given, const pxf_ridge *ridge, size_t count)
{
    const void *const in[] = {given[0], given[1], given[2]};
    if (pxf_ridge_fits_words(ridge)) {
        const vi16 low = level_in_words(ridge->low), high = level_in_words(ridge->high);
        for (size_t i = 0; i < count; i += VECTOR_BYTES)
            store(
                out, i,
                saturate_bytes(mark_words(in, i, low, high), mark_words(in, i + WORDS, low, high)));
        return;
    }
    const vi32 low = (vi32)splat(ridge->low) | RISING, high = (vi32)splat(ridge->high) | RISING;
    for (size_t i = 0; i < count; i += LANES) {
        const vu8 codes = narrow_quarter(mark_floats(in, i, low, high));
        memcpy(out + i, &codes, LANES);
    }
}

void AT_LEVEL(pxf_rows_ridge)(pxf_rows *rows)
{
    rows->gradients = gradients;
    rows->ridges = ridges;
}
