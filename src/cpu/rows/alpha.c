/* Pixels whose last sample is alpha: weighting by it, undoing that, and finding what is opaque. */
#include "cpu/rows/vector.h"

INLINE vi32 alpha_lanes(void)
{
    return lane_numbers() % 4 == 3;
}

/* Each group of four lanes takes its lane `k`, and the last of them 1. */
INLINE vf32 factors_from(vf32 v, int32_t k)
{
#if VECTOR_BYTES > 16
    const vf32 spread = X86(permutevar_ps)(v, (native)((vi32){0} + k));
#else
    const vf32 spread = splat(v[k]);
#endif
    return blend(alpha_lanes(), splat(1), spread);
}

typedef VECTOR(uint64_t, VECTOR_BYTES / 8) vu64;

/* Each group of four words takes its last. */
INLINE vu16 spread_alpha(vu16 codes)
{
    if (HAS_SHUFFLE)
        return (vu16)shuffle_pieces((vu8)codes, (byte_numbers() & 9) + 6);
    const vu64 alpha = (vu64)codes >> 48;
    return (vu16)(alpha | alpha << 16 | alpha << 32);
}

static void premultiply_bytes(void *restrict out, const void *in, size_t pixels)
{
    const vu16 whole = (vu16)((vu64){0} + (UINT64_C(255) << 48));
#pragma GCC unroll 4
    for (size_t i = 0; i < pixels * 4; i += WORDS) {
        const vu16 codes = load_widened(at(in, i));
        store(out, i * 2, (vu8)(codes * (spread_alpha(codes) | whole)));
    }
}

INLINE void premultiply(pxf_element element, void *restrict out, const void *in, float unit,
                        size_t pixels)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < pixels * 4; i += LANES) {
        const vf32 v = load_codes(element, in, i) * unit;
        store(out, i * 4, (vu8)(v * factors_from(v, 3)));
    }
}

#define DEFINE(name, element)                                                                      \
    static void name(void *out, const void *in, float unit, size_t pixels)                         \
    {                                                                                              \
        premultiply(element, out, in, unit, pixels);                                               \
    }
FOR_ELEMENTS(DEFINE, premultiply)

/* The alphas of a block are gathered into one vector, to share a division. */
static void unpremultiply(void *restrict out, const void *in, const pxf_unweighing *given,
                          size_t pixels)
{
    const pxf_unweighing how = *given;
    for (size_t i = 0; i < pixels * 4; i += (size_t)UNROLL * LANES) {
        vf32 v[UNROLL];
        EACH (u, UNROLL)
            v[u] = (vf32)load_once(in, (i + u * LANES) * 4);
        const vf32 alphas = (vf32)unzip_quads(unzip_quads((vi32)v[0], (vi32)v[1], 1),
                                              unzip_quads((vi32)v[2], (vi32)v[3], 1), 1);
        const vf32 inverses = (vf32)((vi32)(1 / alphas) & (alphas > how.least_alpha));
        EACH (u, UNROLL)
            v[u] *= factors_from(inverses, u);
        store_packed_block(&how.packing, out, i, v);
    }
}

static bool is_opaque(const uint8_t *in, size_t bytes, int32_t pixel_bytes, int32_t sample_bytes)
{
    vu8 all = ~(vu8){0};
    if (bytes < sizeof all * UNROLL) {
        bool opaque = true;
        for (size_t i = pixel_bytes - sample_bytes; i < bytes; i += pixel_bytes)
            opaque &= (in[i] & in[i + sample_bytes - 1]) == UINT8_MAX;
        return opaque;
    }
    EXACT_BLOCKS (i, bytes, sizeof all * UNROLL) {
        EACH (u, UNROLL)
            all &= load(in, i + u * VECTOR_BYTES);
    }
    const vu8 is_colour = (vu8)((byte_numbers() & (uint8_t)(pixel_bytes - 1)) <
                                (uint8_t)(pixel_bytes - sample_bytes));
    return !any((vi32)(all | is_colour) != -1);
}

INLINE void clearness_of(int32_t pixel, int32_t sample, uint8_t *restrict out, const uint8_t *in,
                         size_t pixels)
{
    /* A turn may read no more than a row's padding. */
    const int32_t vectors = PXF_MIN(UNROLL, PXF_ROW_PADDING / (LANES * pixel));
    for (size_t i = 0; i < pixels; i += (size_t)vectors * LANES) {
        vi32 clear[UNROLL] = {0};
        EACH (u, vectors) {
            const uint8_t *first = in + (i + u * LANES) * pixel;
            const vi32 last = pixel == 2 ? load_integers(PXF_ELEMENT_U16, first)
                              : pixel == 4
                                  ? (vi32)load(first, 0)
                                  : (vi32)order_halves((vu8)unzip_quads(
                                        (vi32)load(first, 0), (vi32)load(first, VECTOR_BYTES), 1));
            clear[u] = ((vu32)last >> 8 * (PXF_MIN(pixel, 4) - sample) != (1U << 8 * sample) - 1) &
                       UINT8_MAX;
        }
        store(out, i, narrow_bytes(clear));
    }
}

static void clearness(uint8_t *out, const uint8_t *in, int32_t pixel_bytes, int32_t sample_bytes,
                      size_t pixels)
{
    EACH (form, 4) {
        const int32_t sample = 1 + form % 2, pixel = sample * (2 + form / 2 * 2);
        if (pixel_bytes == pixel && sample_bytes == sample)
            clearness_of(pixel, sample, out, in, pixels);
    }
}

static size_t run_of_zeros(const void *in, pxf_element element, bool are_zeros, size_t count)
{
    const vi32 wanted = (vi32){0} - (int32_t)are_zeros;
    size_t i = 0;
    for (;
         element == PXF_ELEMENT_U8 && i < count && !any(((vi32)(load(in, i) == 0) ^ wanted) != 0);)
        i += VECTOR_BYTES;
    for (; i < count; i += LANES) {
        const vf32 v = element == PXF_ELEMENT_U8 ? load_codes(PXF_ELEMENT_U8, in, i)
                                                 : load_codes(PXF_ELEMENT_F32, in, i);
        const uint32_t others = negative_lanes((v == 0) ^ wanted);
        if (others)
            return PXF_MIN(i + __builtin_ctz(others), count);
    }
    return count;
}

void AT_LEVEL(pxf_rows_alpha)(pxf_rows *rows)
{
    rows->premultiply_bytes = premultiply_bytes;
    SET_ELEMENTS(rows->premultiply, premultiply);
    rows->is_opaque = is_opaque;
    rows->clearness = clearness;
    rows->run_of_zeros = run_of_zeros;
    rows->unpremultiply = unpremultiply;
}
