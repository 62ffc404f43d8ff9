/* Sums of the three colours of pixels, read where they lie. */
#include "cpu/rows/vector.h"

INLINE void look_up_step(int32_t step, bool narrow, void *restrict out, const uint8_t *restrict in,
                         const pxf_lookup *tables, const void *ahead, size_t pixels)
{
    for (size_t i = 0; i < pixels; i += VECTOR_BYTES) {
        uint16_t sums[VECTOR_BYTES], *to = narrow ? sums : (uint16_t *)out + i;
        fetch_part(ahead, i * step, step * VECTOR_BYTES);
        for (int32_t k = 0; k < VECTOR_BYTES; k += 4) {
            EACH (u, 4) {
                const uint8_t *pixel = in + (i + k + u) * step;
                uint32_t sum = tables[0].words[pixel[0]] + tables[1].words[pixel[1]] +
                               tables[2].words[pixel[2]];
                /* Keeps the compiler from building vectors out of single loads, which is slower. */
                __asm__("" : "+r"(sum));
                ((volatile uint16_t *)to)[k + u] = (uint16_t)sum;
            }
        }
        if (narrow)
            store(out, i,
                  saturate_bytes((vi16)load(sums, 0) >> PXF_PIXEL_SUM_BITS,
                                 (vi16)load(sums, VECTOR_BYTES) >> PXF_PIXEL_SUM_BITS));
    }
}

#if VECTOR_BYTES == 32

#include "cpu/rows/curve.h"
#include "cpu/rows/planes.h"

INLINE void add_curves(int32_t step, void *out, const uint8_t *in, const pxf_pixel_sum *given,
                       size_t pixels)
{
    const pxf_pixel_sum sum = *given;
    for (size_t i = 0; i < pixels; i += VECTOR_BYTES) {
        vu8 colours[PXF_MAX_CHANNELS];
        vu16 total[2] = {0};
        fetch_part(sum.ahead, i * step, step * VECTOR_BYTES);
        load_planes(step, 1, colours, in + i * step);
        EACH (c, 3)
            add_curve(total, &sum.tables[c], colours[c]);
        if (sum.narrow) {
            store(out, i,
                  (vu8)_mm256_packus_epi16((native)((vi16)total[0] >> PXF_PIXEL_SUM_BITS),
                                           (native)((vi16)total[1] >> PXF_PIXEL_SUM_BITS)));
        } else {
            EACH (h, 2)
                store(out, (i + h * WORDS) * 2,
                      (vu8)zip_lanes((native)total[0], (native)total[1], h));
        }
    }
}

#endif

static void look_up_pixels(void *out, const uint8_t *in, const pxf_pixel_sum *sum, size_t pixels)
{
#if VECTOR_BYTES == 32
    if (sum->tables[0].is_curve && sum->tables[1].is_curve && sum->tables[2].is_curve) {
        if (sum->step == 3)
            add_curves(3, out, in, sum, pixels);
        else
            add_curves(4, out, in, sum, pixels);
        return;
    }
#endif
    if (sum->step == 3)
        look_up_step(3, sum->narrow, out, in, sum->tables, sum->ahead, pixels);
    else
        look_up_step(4, sum->narrow, out, in, sum->tables, sum->ahead, pixels);
}

#if VECTOR_BYTES > 16

/* Two samples of each pixel as words, when each 128 bits begin with four pixels. */
INLINE native sample_pairs(int32_t step, native pixels, int32_t first, bool both)
{
    vu32 byte = (vu32)(lane_numbers() % 4 * step + first);
    return X86(shuffle_epi8)(pixels,
                             (native)(byte | (both ? byte + 1 : byte | 0x80) << 16 | 0x80008000U));
}

INLINE void weigh_step(int32_t step, void *out, const uint8_t *in, const pxf_pixel_sum *given,
                       size_t pixels)
{
    const pxf_pixel_sum sum = *given;
    const native first = X86(set1_epi32)(
        (int32_t)((uint16_t)sum.weights[0] | (uint32_t)(uint16_t)sum.weights[1] << 16));
    const native last = X86(set1_epi16)(sum.weights[2]);
    const vi32 shift = (vi32){0} + sum.shift;
    for (size_t i = 0; i < pixels; i += VECTOR_BYTES) {
        native totals[UNROLL];
        fetch_part(sum.ahead, i * step, step * VECTOR_BYTES);
        EACH (u, UNROLL) {
            vi32 words = (vi32)load(in, (i + u * LANES) * step);
            if (step == 3)
                words = permute(words, lane_numbers() - lane_numbers() / 4);
            vi32 total = (vi32)X86(madd_epi16)(sample_pairs(step, (native)words, 0, true), first) +
                         (vi32)X86(madd_epi16)(sample_pairs(step, (native)words, 2, false), last);
            totals[u] = X86(srav_epi32)((native)(total + sum.bias), (native)shift);
        }
        native low = X86(packs_epi32)(totals[0], totals[1]);
        native high = X86(packs_epi32)(totals[2], totals[3]);
        if (sum.narrow) {
            store(out, i, (vu8)order_quads(X86(packus_epi16)(low, high)));
        } else {
            store(out, i * 2, (vu8)order_pairs(low));
            store(out, i * 2 + VECTOR_BYTES, (vu8)order_pairs(high));
        }
    }
}

#else

INLINE void weigh_step(int32_t step, void *restrict out, const uint8_t *restrict in,
                       const pxf_pixel_sum *given, size_t pixels)
{
    const pxf_pixel_sum sum = *given;
    pxf_fetch_bytes(sum.ahead, (ptrdiff_t)pixels * step);
    for (size_t i = 0; i < pixels; i++, in += step) {
        int32_t total =
            (in[0] * sum.weights[0] + in[1] * sum.weights[1] + in[2] * sum.weights[2] + sum.bias) >>
            sum.shift;
        if (sum.narrow)
            ((uint8_t *)out)[i] = (uint8_t)PXF_MIN(PXF_MAX(total, 0), UINT8_MAX);
        else
            ((int16_t *)out)[i] = (int16_t)total;
    }
}

#endif

static void weigh_pixels(void *out, const uint8_t *in, const pxf_pixel_sum *sum, size_t pixels)
{
    if (sum->step == 3)
        weigh_step(3, out, in, sum, pixels);
    else
        weigh_step(4, out, in, sum, pixels);
}

/* Four pixels of three samples take up to three pieces. This moves the bytes that one of those has
 * of one colour to or from lanes of their own. */
INLINE vu8 move_colour(int32_t bytes, vu8 v, int32_t part, int32_t colour, bool to_lanes)
{
    piece index;
    EACH (i, PXF_PIECE_BYTES) {
        const int32_t from = (i / 4 * 3 + colour) * bytes + i % 4, to = part * PXF_PIECE_BYTES + i;
        const bool has_it = to_lanes ? i % 4 < bytes && from / PXF_PIECE_BYTES == part
                                     : to / bytes % 3 == colour && to < 12 * bytes;
        index[i] = (uint8_t)(!has_it    ? PXF_NO_BYTE
                             : to_lanes ? from % PXF_PIECE_BYTES
                                        : to / bytes / 3 * 4 + to % bytes);
    }
    return shuffle_pieces(v, repeat_piece(index));
}

INLINE void mix_vector(pxf_element element, int32_t results, vf32 *sums, const uint8_t *in,
                       const pxf_pixel_mix *mix)
{
    const int32_t bytes = pxf_element_bytes(element),
                  parts = (12 * bytes + PXF_PIECE_BYTES - 1) / PXF_PIECE_BYTES;
    vu8 lanes[3] = {0};
    EACH (part, parts) {
        const vu8 v = load_pieces(in + part * PXF_PIECE_BYTES, 12 * bytes);
        EACH (c, 3)
            lanes[c] |= move_colour(bytes, v, part, c, true);
    }
    EACH (r, results) {
        EACH (c, 3) {
            const vf32 code =
                element == PXF_ELEMENT_F32 ? (vf32)lanes[c] : to_float((vi32)lanes[c]);
            sums[r] = mad(code, splat(mix->weights[r][c]), c ? sums[r] : splat(mix->bias[r]));
        }
    }
}

INLINE void mix_pixels(pxf_element element, uint8_t *restrict out, const uint8_t *restrict in,
                       const pxf_pixel_mix *restrict mix, size_t pixels)
{
    const int32_t bytes = pxf_element_bytes(element),
                  parts = (12 * bytes + PXF_PIECE_BYTES - 1) / PXF_PIECE_BYTES;
    vf32 sums[3];
    pxf_packing same = mix->packing;
    same.element = element;
    for (size_t i = 0; mix->results == 1 && mix->packing.element == element && i < pixels;
         i += LANES) {
        mix_vector(element, 1, sums, in + i * 3 * bytes, mix);
        store_packed(&same, out, i, sums[0]);
    }
    for (size_t i = 0; mix->results == 1 && mix->packing.element != element && i < pixels;
         i += LANES) {
        mix_vector(element, 1, sums, in + i * 3 * bytes, mix);
        store_packed(&mix->packing, out, i, sums[0]);
    }
    for (size_t i = 0; mix->results == 3 && i < pixels; i += LANES) {
        mix_vector(element, 3, sums, in + i * 3 * bytes, mix);
        vu8 made[3] = {0};
        EACH (c, 3) {
            const vu8 codes = element == PXF_ELEMENT_F32
                                  ? (vu8)sums[c]
                                  : (vu8)clamp_i32(quantise(&mix->packing, sums[c]), 0, INT32_MAX);
            EACH (part, parts)
                made[part] |= move_colour(bytes, codes, part, c, false);
        }
        /* The last part of each four pixels spills into the first of the next. */
        EACH (k, parts)
            store_pieces(out + i * 3 * bytes + (parts - 1 - k) * PXF_PIECE_BYTES, 12 * bytes,
                         made[parts - 1 - k]);
    }
}

#define DEFINE(name, element)                                                                      \
    static void name(void *out, const uint8_t *in, const pxf_pixel_mix *mix, size_t pixels)        \
    {                                                                                              \
        const pxf_pixel_mix own = *mix;                                                            \
        mix_pixels(element, out, in, &own, pixels);                                                \
    }
DEFINE(mix_u8, PXF_ELEMENT_U8)
DEFINE(mix_u16, PXF_ELEMENT_U16)
DEFINE(mix_f32, PXF_ELEMENT_F32)

void AT_LEVEL(pxf_rows_pixel_sum)(pxf_rows *rows)
{
    rows->mix_pixels[PXF_ELEMENT_U8] = HAS_SHUFFLE ? mix_u8 : NULL;
    rows->mix_pixels[PXF_ELEMENT_U16] = HAS_SHUFFLE ? mix_u16 : NULL;
    rows->mix_pixels[PXF_ELEMENT_F32] = HAS_SHUFFLE ? mix_f32 : NULL;
    rows->mix_pixels[PXF_ELEMENT_I16] = NULL;
    rows->weigh_pixels = weigh_pixels;
#if VECTOR_BYTES < 64 && !defined(__aarch64__)
    rows->look_up_pixels = look_up_pixels;
#else
    (void)look_up_pixels;
    rows->look_up_pixels = NULL;
#endif
}
