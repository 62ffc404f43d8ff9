/* Conversions of f16, bf16 and int16 samples, as they are loaded and stored. */
#include "cpu/rows/vector.h"

typedef VECTOR(uint16_t, LANES) half_vu16;

enum { SIZE_BITS = 0x7fffffff, INFINITY_BITS = 0x7f800000 };

INLINE vi32 pick(vi32 mask, vi32 yes, vi32 no)
{
    return (vi32)choose(mask, (vf32)yes, (vf32)no);
}

#if VECTOR_BYTES > 16

INLINE vf32 load_f16(const void *from)
{
    return X86(cvtph_ps)(load_half(from));
}

INLINE half_vu16 round_to_f16(vf32 v)
{
    return (half_vu16)X86(cvtps_ph)(v, _MM_FROUND_TO_NEAREST_INT);
}

#elif defined(__aarch64__)

INLINE vf32 load_f16(const void *from)
{
    return vcvt_f32_f16(vreinterpret_f16_u8(vld1_u8(from)));
}

INLINE half_vu16 round_to_f16(vf32 v)
{
    return (half_vu16)vreinterpret_u16_f16(vcvt_f16_f32(v));
}

#else

/* From a half's exponent to a float's, and the bits of the smallest normal half. */
enum { REBIAS = (127 - 15) << 23, LEAST_NORMAL_BITS = REBIAS + (1 << 23) };

/* No step has a subnormal float in it, since those are flushed to zero while a pass runs. */
INLINE vf32 load_f16(const void *from)
{
    const vi32 bits = load_integers(PXF_ELEMENT_U16, from), size = bits & 0x7fff;
    const vi32 normal = (size << 13) + REBIAS + ((size >= 0x7c00) & REBIAS);
    const vi32 tiny = (vi32)(to_float(size) * 0x1p-24F);
    return (vf32)((vu32)pick(size < 0x400, tiny, normal) | (vu32)(bits ^ size) << 16);
}

INLINE half_vu16 round_to_f16(vf32 v)
{
    const vi32 size = (vi32)v & SIZE_BITS;
    const vi32 normal = (vi32)(((vu32)size - REBIAS + 0xfff + ((vu32)size >> 13 & 1)) >> 13);
    /* Adding 0.5 rounds to a multiple of 2^-24, which is a subnormal's unit. */
    const vi32 tiny = (vi32)((vf32)size + 0.5F) - (vi32)splat(0.5F);
    const vi32 beyond = ((size > INFINITY_BITS) & 0x200) | 0x7c00;
    const vi32 bits = pick(size < LEAST_NORMAL_BITS, tiny, pick(normal < 0x7c00, normal, beyond));
    return __builtin_convertvector(bits | ((vi32)v >> 16 & 0x8000), half_vu16);
}

#endif

static void decode_f16(void *out, const void *in, size_t count)
{
    for (size_t i = 0; i < count; i += (size_t)UNROLL * LANES) {
        EACH (u, UNROLL)
            store(out, (i + u * LANES) * 4, (vu8)load_f16(at(in, (i + u * LANES) * 2)));
    }
}

static void encode_f16(void *out, const void *in, size_t count)
{
    for (size_t i = 0; i < count; i += (size_t)UNROLL * LANES) {
        EACH (u, UNROLL) {
            const half_vu16 halves = round_to_f16((vf32)load(in, (i + u * LANES) * 4));
            memcpy((uint16_t *)out + i + u * LANES, &halves, sizeof halves);
        }
    }
}

static void decode_bf16(void *out, const void *in, size_t count)
{
    for (size_t i = 0; i < count; i += (size_t)UNROLL * LANES) {
        EACH (u, UNROLL) {
            const vi32 bits = load_integers(PXF_ELEMENT_U16, at(in, (i + u * LANES) * 2));
            store(out, (i + u * LANES) * 4, (vu8)((vu32)bits << 16));
        }
    }
}

/* Rounding could carry a NaN into infinity or zero, so a NaN is made quiet and cut short. */
INLINE vi32 round_to_bf16(vu32 bits)
{
    const vu32 rounded = bits + 0x7fff + (bits >> 16 & 1);
    const vi32 is_nan = (vi32)(bits & SIZE_BITS) > INFINITY_BITS;
    return (vi32)((vu32)pick(is_nan, (vi32)(bits | 0x400000), (vi32)rounded) >> 16);
}

static void encode_bf16(void *out, const void *in, size_t count)
{
    for (size_t i = 0; i < count; i += WORDS)
        store(out, i * 2,
              (vu8)narrow_words(round_to_bf16((vu32)load(in, i * 4)),
                                round_to_bf16((vu32)load(in, (i + LANES) * 4))));
}

static void flip_signs(void *out, const void *in, size_t count)
{
    for (size_t i = 0; i < count; i += (size_t)UNROLL * WORDS) {
        EACH (u, UNROLL)
            store(out, (i + u * WORDS) * 2, (vu8)((vu16)load(in, (i + u * WORDS) * 2) ^ 0x8000));
    }
}

void AT_LEVEL(pxf_rows_recode)(pxf_rows *rows)
{
    rows->f16 = (pxf_recoder){decode_f16, encode_f16};
    rows->bf16 = (pxf_recoder){decode_bf16, encode_bf16};
    rows->int16 = (pxf_recoder){flip_signs, flip_signs};
}
