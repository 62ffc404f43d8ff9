#include "base/samples.h"

#include "base/error.h"

#include <assert.h>
#include <string.h>

typedef uint8_t byte_window __attribute__((vector_size(PXF_SHUFFLE_BYTES)));

#if defined(__x86_64__)
#include <tmmintrin.h>
#define HAS_SHUFFLE __builtin_cpu_supports("ssse3")
#define SHUFFLES __attribute__((target("ssse3")))
#define SHUFFLE(bytes, sources) _mm_shuffle_epi8((__m128i)(bytes), (__m128i)(sources))
#elif defined(__aarch64__)
#include <arm_neon.h>
#define HAS_SHUFFLE true
#define SHUFFLES
#define SHUFFLE(bytes, sources) vqtbl1q_u8((uint8x16_t)(bytes), (uint8x16_t)(sources))
#else
#define HAS_SHUFFLE false
#define SHUFFLES
#define SHUFFLE(bytes, sources) (bytes)
#endif

/* An image that is stored by columns is copied in strips this wide, so that the cache line of each
 * column lasts for the rows that share it. */
enum { STRIP_PIXELS = 64 };

/* Inlined for each size, so that the memcpy becomes a move or two. */
static inline void copy_cells_of(size_t bytes, const uint8_t *from, ptrdiff_t from_step,
                                 uint8_t *to, ptrdiff_t to_step, int32_t count)
{
#pragma GCC unroll 4
    for (ptrdiff_t i = 0; i < count; i++)
        memcpy(to + i * to_step, from + i * from_step, bytes);
}

static void copy_cells(size_t bytes, const uint8_t *from, ptrdiff_t from_step, uint8_t *to,
                       ptrdiff_t to_step, int32_t count)
{
    switch (bytes) {
#define SIZE(size)                                                                                 \
    case size:                                                                                     \
        copy_cells_of(size, from, from_step, to, to_step, count);                                  \
        break;
        SIZE(1)
        SIZE(2)
        SIZE(3)
        SIZE(4)
        SIZE(6)
        SIZE(8)
        SIZE(12)
        SIZE(16)
#undef SIZE
    default:
        copy_cells_of(bytes, from, from_step, to, to_step, count);
    }
}

static pxf_strided filled_in(pxf_strided rows, pxf_pixel_format format)
{
    if (!rows.pixel_stride) {
        rows.pixel_stride = (ptrdiff_t)format.samples * format.sample_bytes;
        rows.channel_stride = format.sample_bytes;
    }
    return rows;
}

/* The bytes from the lowest sample of a pixel to the end of its highest. */
static ptrdiff_t pixel_span(pxf_strided side, pxf_pixel_format format)
{
    return (format.samples - 1) * pxf_distance(side.channel_stride) + format.sample_bytes;
}

/* A window reaches only toward later pixels. */
static int32_t window_offset(pxf_strided side, pxf_pixel_format format)
{
    const ptrdiff_t lowest = PXF_MIN((format.samples - 1) * side.channel_stride, 0);
    return (int32_t)(side.pixel_stride > 0 ? lowest
                                           : lowest + pixel_span(side, format) - PXF_SHUFFLE_BYTES);
}

static void plan_shuffle(pxf_row_copier *copier, pxf_strided from, pxf_strided to)
{
    const pxf_pixel_format format = copier->format;
    const int32_t to_step = format.samples * format.sample_bytes;
    /* The target may have no gaps, and the source no long ones, which may not be mapped. */
    if (pxf_distance(to.pixel_stride) != to_step || pixel_span(to, format) != to_step ||
        pxf_distance(from.pixel_stride) > PXF_SHUFFLE_BYTES ||
        pixel_span(from, format) > PXF_SHUFFLE_BYTES)
        return;
    const int32_t from_step = (int32_t)pxf_distance(from.pixel_stride);
    const int32_t from_room = PXF_SHUFFLE_BYTES - (int32_t)pixel_span(from, format),
                  to_room = PXF_SHUFFLE_BYTES - to_step;
    const int32_t pixels = 1 + PXF_MIN(from_room / from_step, to_room / to_step);
    /* A lone sample moves as fast by itself. */
    if (pixels * format.samples == 1)
        return;
    copier->shuffled = pixels;
    copier->least_pixels =
        1 + PXF_MAX((from_room + from_step - 1) / from_step, (to_room + to_step - 1) / to_step);
    copier->from_offset = window_offset(from, format);
    copier->to_offset = window_offset(to, format);
    for (ptrdiff_t x = 0; x < pixels; x++) {
        for (ptrdiff_t c = 0; c < format.samples; c++) {
            const ptrdiff_t source =
                x * from.pixel_stride + c * from.channel_stride - copier->from_offset;
            const ptrdiff_t target =
                x * to.pixel_stride + c * to.channel_stride - copier->to_offset;
            assert(PXF_MIN(source, target) >= 0);
            assert(PXF_MAX(source, target) + format.sample_bytes <= PXF_SHUFFLE_BYTES);
            for (int32_t b = 0; b < format.sample_bytes; b++)
                copier->sources[target + b] = (uint8_t)(source + b);
        }
    }
}

void pxf_row_copier_init(pxf_row_copier *copier, pxf_strided from, pxf_strided to,
                         pxf_pixel_format format)
{
    from = filled_in(from, format);
    to = filled_in(to, format);
    *copier = (pxf_row_copier){.format = format,
                               .from_pixel = from.pixel_stride,
                               .from_channel = from.channel_stride,
                               .to_pixel = to.pixel_stride,
                               .to_channel = to.channel_stride};
    if (HAS_SHUFFLE)
        plan_shuffle(copier, from, to);
}

/* Copies the first pixels of a row, and returns how many. */
SHUFFLES static int32_t shuffle_row(const pxf_row_copier *copier, const uint8_t *from, uint8_t *to,
                                    int32_t width)
{
    const int32_t step = copier->shuffled, last = width - copier->least_pixels;
    const ptrdiff_t from_pixel = copier->from_pixel, from_offset = copier->from_offset;
    const ptrdiff_t to_pixel = copier->to_pixel, to_offset = copier->to_offset;
    byte_window sources, bytes;
    memcpy(&sources, copier->sources, sizeof sources);
    ptrdiff_t x = 0;
    for (; x <= last; x += step) {
        memcpy(&bytes, from + (from_offset + x * from_pixel), sizeof bytes);
        bytes = (byte_window)SHUFFLE(bytes, sources);
        memcpy(to + (to_offset + x * to_pixel), &bytes, sizeof bytes);
    }
    return (int32_t)x;
}

void pxf_row_copier_run(const pxf_row_copier *copier, const uint8_t *from, uint8_t *to,
                        int32_t width)
{
    const int32_t done = copier->shuffled ? shuffle_row(copier, from, to, width) : 0;
    assert(done <= width);
    /* A pixel whose samples are in order at both ends moves as one cell. */
    const int32_t bytes = copier->format.sample_bytes, samples = copier->format.samples;
    const bool whole = copier->from_channel == bytes && copier->to_channel == bytes;
    for (int32_t c = 0; done < width && c < (whole ? 1 : samples); c++)
        copy_cells((size_t)bytes * (size_t)(whole ? samples : 1),
                   from + (done * copier->from_pixel + c * copier->from_channel),
                   copier->from_pixel, to + (done * copier->to_pixel + c * copier->to_channel),
                   copier->to_pixel, width - done);
}

static bool is_by_columns(pxf_strided side)
{
    return pxf_distance(side.stride) < pxf_distance(side.pixel_stride);
}

void pxf_samples_copy(pxf_strided from, pxf_strided to, pxf_pixel_format format, int32_t width,
                      int32_t rows)
{
    if (!from.pixel_stride && !to.pixel_stride) {
        const size_t bytes = (size_t)width * (size_t)format.samples * (size_t)format.sample_bytes;
        for (int32_t y = 0; y < rows; y++)
            memmove(to.data + y * to.stride, from.data + y * from.stride, bytes);
        return;
    }
    pxf_row_copier copier;
    pxf_row_copier_init(&copier, from, to, format);
    const int32_t strip = is_by_columns(from) || is_by_columns(to) ? STRIP_PIXELS : width;
    for (int32_t x = 0; x < width; x += strip)
        for (int32_t y = 0; y < rows; y++)
            pxf_row_copier_run(&copier, from.data + (y * from.stride + x * copier.from_pixel),
                               to.data + (y * to.stride + x * copier.to_pixel),
                               PXF_MIN(strip, width - x));
}

static pxf_byte_range stretched(pxf_byte_range range, ptrdiff_t stride, int32_t count)
{
    const ptrdiff_t last = stride * (count - 1);
    return (pxf_byte_range){range.first + (uintptr_t)PXF_MIN(last, 0),
                            range.end + (uintptr_t)PXF_MAX(last, 0)};
}

pxf_byte_range pxf_rows_range(const uint8_t *data, ptrdiff_t stride, size_t row_bytes, int32_t rows)
{
    return stretched((pxf_byte_range){(uintptr_t)data, (uintptr_t)data + row_bytes}, stride, rows);
}

pxf_byte_range pxf_samples_range(pxf_strided at, pxf_pixel_format format, int32_t width,
                                 int32_t rows)
{
    assert(at.pixel_stride);
    const pxf_byte_range column =
        pxf_rows_range(at.data, at.stride, (size_t)format.sample_bytes, rows);
    return stretched(stretched(column, at.pixel_stride, width), at.channel_stride, format.samples);
}
