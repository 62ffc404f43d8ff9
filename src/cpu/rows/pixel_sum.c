/* Sums of the three colours of pixels, read where they lie. */
#include "cpu/rows/thirds.h"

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

/* LANES pixels, of which each piece begins with four. */
INLINE native load_pixels(int32_t step, const uint8_t *in)
{
    const vi32 words = (vi32)load(in, 0);
    return (native)(step == 3 ? permute(words, lane_numbers() - lane_numbers() / 4) : words);
}

INLINE vi32 weigh_colours(int32_t step, native pixels, const pxf_pixel_sum *sum, int32_t result)
{
    const int16_t *weights = sum->weights[result];
    const native first =
        X86(set1_epi32)((int32_t)((uint16_t)weights[0] | (uint32_t)(uint16_t)weights[1] << 16));
    const vi32 total =
        (vi32)X86(madd_epi16)(sample_pairs(step, pixels, 0, true), first) +
        (vi32)X86(madd_epi16)(sample_pairs(step, pixels, 2, false), X86(set1_epi16)(weights[2]));
    return (vi32)X86(srav_epi32)((native)(total + sum->bias[result]), X86(set1_epi32)(sum->shift));
}

INLINE void weigh_step(int32_t step, void *out, const uint8_t *in, const pxf_pixel_sum *given,
                       size_t pixels)
{
    const pxf_pixel_sum sum = *given;
    for (size_t i = 0; sum.makes_pixels && i < pixels; i += LANES) {
        const native v = load_pixels(step, in + i * step);
        vi32 codes[4];
        EACH (c, 3)
            codes[c] = weigh_colours(step, v, &sum, c);
        codes[3] = step == 3 ? codes[2] : (vi32)((vu32)v >> 24);
        store_pixels(step, (uint8_t *)out + i * step, codes);
    }
    for (size_t i = 0; !sum.makes_pixels && i < pixels; i += VECTOR_BYTES) {
        native totals[UNROLL];
        fetch_part(sum.ahead, i * step, step * VECTOR_BYTES);
        EACH (u, UNROLL)
            totals[u] = (native)weigh_colours(step, load_pixels(step, in + (i + u * LANES) * step),
                                              &sum, 0);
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

INLINE void weigh_each(int32_t step, int32_t results, void *restrict out,
                       const uint8_t *restrict in, const pxf_pixel_sum *given, size_t pixels)
{
    const pxf_pixel_sum sum = *given;
    for (size_t i = 0; i < pixels; i++, in += step) {
        EACH (r, results) {
            const int16_t *weights = sum.weights[r % 3];
            const int32_t total = r == 3 ? in[3]
                                         : (in[0] * weights[0] + in[1] * weights[1] +
                                            in[2] * weights[2] + sum.bias[r]) >>
                                               sum.shift;
            if (results > 1 || sum.narrow)
                ((uint8_t *)out)[i * results + r] = (uint8_t)PXF_MIN(PXF_MAX(total, 0), UINT8_MAX);
            else
                ((int16_t *)out)[i] = (int16_t)total;
        }
    }
}

INLINE void weigh_step(int32_t step, void *out, const uint8_t *in, const pxf_pixel_sum *sum,
                       size_t pixels)
{
    pxf_fetch_bytes(sum->ahead, (ptrdiff_t)pixels * step);
    if (sum->makes_pixels)
        weigh_each(step, step, out, in, sum, pixels);
    else
        weigh_each(step, 1, out, in, sum, pixels);
}

#endif

static void weigh_pixels(void *out, const uint8_t *in, const pxf_pixel_sum *sum, size_t pixels)
{
    if (sum->step == 3)
        weigh_step(3, out, in, sum, pixels);
    else
        weigh_step(4, out, in, sum, pixels);
}

/* Makes `results` vectors from LANES pixels. */
INLINE void mix_vector(pxf_element element, int32_t results, bool is_sparse, vf32 *sums,
                       const uint8_t *in, size_t first, const pxf_pixel_mix *mix)
{
    vf32 colours[3];
    load_colours(element, colours, in, first);
    EACH (r, results) {
        sums[r] = splat(mix->bias[r]);
        EACH (c, 3) {
            const vf32 weight = splat(mix->weights[r][c]);
            const vf32 colour = is_sparse ? (vf32)((vi32)colours[c] & (weight != 0)) : colours[c];
            sums[r] = mad(colour, weight, sums[r]);
        }
    }
}

/* For vector `k` of three that hold whole pixels, each lane's number. */
INLINE vf32 by_colour(float first, float second, float third, int32_t k)
{
    return blend_thirds((vf32[]){splat(first), splat(second), splat(third)},
                        (k * LANES + lane_numbers()) % 3);
}

/* The samples stay where they are, and the weights repeat every three vectors. */
INLINE void scale_samples(const pxf_packing *packing, uint8_t *restrict out,
                          const uint8_t *restrict in, const pxf_pixel_mix *mix, size_t count)
{
    vf32 weights[3], biases[3];
    EACH (k, 3) {
        weights[k] = by_colour(mix->weights[0][0], mix->weights[1][1], mix->weights[2][2], k);
        biases[k] = by_colour(mix->bias[0], mix->bias[1], mix->bias[2], k);
    }
    for (size_t i = 0; i < count;) {
        EACH (block, 3) {
            vf32 v[UNROLL];
            EACH (u, UNROLL) {
                const int32_t k = (block * UNROLL + u) % 3;
                v[u] = mad(load_codes(packing->element, in, i + u * LANES), weights[k], biases[k]);
            }
            store_packed_block(packing, out, i, v);
            i += UNROLL * LANES;
            if (i >= count)
                return;
        }
    }
}

#if VECTOR_BYTES == 32

/* Words are taken apart and put together within 128 bits, where AVX2's shuffles are cheap. */
INLINE void mix_words(int32_t results, uint8_t *restrict out, const uint8_t *restrict in,
                      const pxf_pixel_mix *mix, size_t pixels)
{
    for (size_t i = 0; i < pixels; i += WORDS) {
        vu8 colours[PXF_MAX_CHANNELS], made[3];
        vi32 codes[3][2];
        load_planes(3, 2, colours, in + i * 6);
        EACH (half, 2) {
            vf32 v[3];
            EACH (c, 3)
                v[c] = to_float((vi32)zip_pieces(2, colours[c], (vu8){0}, half));
            EACH (r, results) {
                vf32 sum = splat(mix->bias[r] * mix->packing.scale + mix->packing.bias);
                EACH (c, 3)
                    sum = mad(v[c], splat(mix->weights[r][c] * mix->packing.scale), sum);
                codes[r][half] = truncated(min_f32(splat(UINT16_MAX), sum));
            }
        }
        EACH (r, results)
            made[r] = (vu8)saturate_pieces(codes[r][0], codes[r][1]);
        if (results == 1)
            store(out, i * 2, made[0]);
        else
            store_thirds(2, out + i * 6, made);
    }
}

#endif

/* A product of 0 and an infinity is NaN, and rare enough to be put right afterwards. */
INLINE bool needs_sparse(pxf_element element, const pxf_pixel_mix *mix, const vf32 sums[3])
{
    const vf32 all = sums[0] + sums[1] + sums[2];
    return element == PXF_ELEMENT_F32 && mix->is_sparse && any(all != (vf32)(vi32)all);
}

INLINE void mix_planes(const pxf_packing *packing, uint8_t *restrict out,
                       const uint8_t *restrict in, const pxf_pixel_mix *mix, size_t first)
{
    vf32 sums[3];
    mix_vector(packing->element, 3, false, sums, in, first, mix);
    if (__builtin_expect(needs_sparse(packing->element, mix, sums), 0))
        mix_vector(packing->element, 3, true, sums, in, first, mix);
    store_colours(packing, out, first, sums);
}

#if VECTOR_BYTES == 64

/* One permutation of two vectors gives each sample a colour of its own pixel, so no planes are
 * made.
 */
INLINE void mix_colours(const pxf_packing *packing, uint8_t *restrict out,
                        const uint8_t *restrict in, const pxf_pixel_mix *mix, size_t pixels)
{
    const bool words = packing->element == PXF_ELEMENT_U16;
    const float scale = words ? packing->scale : 1, rounding = words ? packing->bias : 0;
    vf32 weights[3][3], biases[3];
    EACH (k, 3) {
        biases[k] = by_colour(mix->bias[0], mix->bias[1], mix->bias[2], k) * scale + rounding;
        EACH (c, 3)
            weights[k][c] =
                by_colour(mix->weights[0][c], mix->weights[1][c], mix->weights[2][c], k) * scale;
    }
    for (size_t i = 0; i < pixels; i += LANES) {
        vf32 v[3], sums[UNROLL];
        EACH (k, 3)
            v[k] = load_codes(packing->element, in, 3 * i + k * LANES);
        EACH (k, 3) {
            sums[k] = biases[k];
            EACH (c, 3) {
                const int32_t low = k + c / 2 > 1;
                const vi32 places = (k * LANES + lane_numbers()) / 3 * 3 + c - low * LANES;
                sums[k] = mad(_mm512_permutex2var_ps(v[low], (native)places, v[low + 1]),
                              weights[k][c], sums[k]);
            }
        }
        sums[3] = sums[2];
        if (__builtin_expect(needs_sparse(packing->element, mix, sums), 0)) {
            mix_planes(packing, out, in, mix, i);
        } else if (packing->element == PXF_ELEMENT_F32) {
            EACH (k, 3)
                store_packed(packing, out, 3 * i + k * LANES, sums[k]);
        } else if (words) {
            vi32 codes[3];
            EACH (k, 3)
                codes[k] = truncated(min_f32(splat(UINT16_MAX), sums[k]));
            const vu16 last = narrow_words(codes[2], codes[2]);
            store(out, 6 * i, (vu8)narrow_words(codes[0], codes[1]));
            memcpy(out + 6 * i + VECTOR_BYTES, &last, sizeof last / 2);
        } else {
            store_packed_block(packing, out, 3 * i, sums);
        }
    }
}

#else

INLINE void mix_colours(const pxf_packing *packing, uint8_t *restrict out,
                        const uint8_t *restrict in, const pxf_pixel_mix *mix, size_t pixels)
{
    for (size_t i = 0; i < pixels; i += LANES)
        mix_planes(packing, out, in, mix, i);
}

#endif

INLINE void mix_pixels(pxf_element element, uint8_t *restrict out, const uint8_t *restrict in,
                       const pxf_pixel_mix *restrict mix, size_t pixels)
{
    pxf_packing same = mix->packing;
    same.element = element;
    if (mix->is_diagonal) {
        scale_samples(&same, out, in, mix, 3 * pixels);
        return;
    }
#if VECTOR_BYTES == 32
    if (element == PXF_ELEMENT_U16 && mix->packing.element == element) {
        if (mix->results == 1)
            mix_words(1, out, in, mix, pixels);
        else
            mix_words(3, out, in, mix, pixels);
        return;
    }
#endif
    vf32 made[UNROLL];
    size_t i = 0;
    for (; mix->results == 1 && mix->packing.element == element && i + UNROLL * LANES <= pixels;
         i += UNROLL * LANES) {
        EACH (u, UNROLL)
            mix_vector(element, 1, false, made + u, in, i + u * LANES, mix);
        store_packed_block(&same, out, i, made);
    }
    for (; mix->results == 1 && i < pixels; i += LANES) {
        mix_vector(element, 1, false, made, in, i, mix);
        store_packed(&mix->packing, out, i, made[0]);
    }
    if (mix->results == 3)
        mix_colours(&same, out, in, mix, pixels);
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
    rows->mix_pixels[PXF_ELEMENT_U8] = mix_u8;
    rows->mix_pixels[PXF_ELEMENT_U16] = mix_u16;
    rows->mix_pixels[PXF_ELEMENT_F32] = mix_f32;
    rows->mix_pixels[PXF_ELEMENT_I16] = NULL;
    rows->weigh_pixels = weigh_pixels;
#if VECTOR_BYTES < 64 && !defined(__aarch64__)
    rows->look_up_pixels = look_up_pixels;
#else
    (void)look_up_pixels;
    rows->look_up_pixels = NULL;
#endif
}
