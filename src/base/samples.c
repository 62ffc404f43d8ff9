#include "base/samples.h"

#include "base/error.h"

#include <assert.h>
#include <string.h>

#if defined(__x86_64__)
#include <tmmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

/* Below that many pixels, working out a shuffle costs more than it saves. */
enum { WINDOW = 16, LEAST_SHUFFLED_PIXELS = 64 };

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

static ptrdiff_t distance(ptrdiff_t stride)
{
    return stride < 0 ? -stride : stride;
}

/* The bytes from the lowest sample of `count` pixels to the end of the highest. */
static ptrdiff_t span(pxf_strided side, pxf_pixel_format format, ptrdiff_t count)
{
    return (count - 1) * distance(side.pixel_stride) +
           (format.samples - 1) * distance(side.channel_stride) + format.sample_bytes;
}

/* Where a window lies from its first pixel. It reaches only toward later pixels. */
static ptrdiff_t window_offset(pxf_strided side, pxf_pixel_format format)
{
    const ptrdiff_t lowest = PXF_MIN((format.samples - 1) * side.channel_stride, 0);
    return side.pixel_stride > 0 ? lowest : lowest + span(side, format, 1) - WINDOW;
}

/* A few pixels at a time go from one window of 16 bytes to another, by one shuffle. The spare bytes
 * of the target's window belong to later pixels, which overwrite them. */
typedef struct shuffle {
    int32_t pixels, count; /* in a window, and the windows in a row */
    ptrdiff_t from_offset, to_offset;
    uint8_t sources[WINDOW];
} shuffle;

static shuffle plan_shuffle(pxf_strided from, pxf_strided to, pxf_pixel_format format,
                            int32_t width)
{
    const ptrdiff_t pixel_bytes = (ptrdiff_t)format.samples * format.sample_bytes;
    if (distance(to.pixel_stride) != pixel_bytes || span(to, format, 1) != pixel_bytes ||
        pixel_bytes > WINDOW || span(from, format, 1) > WINDOW)
        return (shuffle){0};
    const ptrdiff_t from_step = distance(from.pixel_stride);
    const ptrdiff_t from_room = span(from, format, width) - WINDOW,
                    to_room = width * pixel_bytes - WINDOW;
    const int32_t pixels =
        (int32_t)PXF_MIN((WINDOW - span(from, format, 1)) / from_step + 1, WINDOW / pixel_bytes);
    /* A lone sample moves as fast by itself, and a long gap may not be mapped. */
    if (from_room < 0 || to_room < 0 || pixels * format.samples == 1 || from_step > WINDOW)
        return (shuffle){0};
    shuffle plan = {
        .pixels = pixels,
        .count = (int32_t)(PXF_MIN(from_room / from_step, to_room / pixel_bytes) / pixels) + 1,
        .from_offset = window_offset(from, format),
        .to_offset = window_offset(to, format)};
    for (ptrdiff_t x = 0; x < pixels; x++) {
        for (ptrdiff_t c = 0; c < format.samples; c++) {
            const ptrdiff_t source =
                x * from.pixel_stride + c * from.channel_stride - plan.from_offset;
            const ptrdiff_t target = x * to.pixel_stride + c * to.channel_stride - plan.to_offset;
            assert(source >= 0 && target >= 0 &&
                   PXF_MAX(source, target) + format.sample_bytes <= WINDOW);
            for (int32_t b = 0; b < format.sample_bytes; b++)
                plan.sources[target + b] = (uint8_t)(source + b);
        }
    }
    return plan;
}

typedef uint8_t window __attribute__((vector_size(WINDOW)));

#if defined(__x86_64__)
#define HAS_SHUFFLE __builtin_cpu_supports("ssse3")
#define SHUFFLES __attribute__((target("ssse3")))
#define SHUFFLE(bytes, sources) (window) _mm_shuffle_epi8((__m128i)(bytes), (__m128i)(sources))
#elif defined(__aarch64__)
#define HAS_SHUFFLE true
#define SHUFFLES
#define SHUFFLE(bytes, sources) (window) vqtbl1q_u8((uint8x16_t)(bytes), (uint8x16_t)(sources))
#else
#define HAS_SHUFFLE false
#define SHUFFLES
#define SHUFFLE(bytes, sources) (bytes)
#endif

SHUFFLES static void shuffle_row(const shuffle *plan, const uint8_t *from, ptrdiff_t from_step,
                                 uint8_t *to, ptrdiff_t to_step)
{
    window sources, bytes;
    memcpy(&sources, plan->sources, WINDOW);
#pragma GCC unroll 4
    for (ptrdiff_t i = 0, count = plan->count; i < count; i++) {
        memcpy(&bytes, from + i * from_step, WINDOW);
        bytes = SHUFFLE(bytes, sources);
        memcpy(to + i * to_step, &bytes, WINDOW);
    }
}

/* Copies the first pixels of each row, and returns how many. */
static int32_t shuffle_rows(pxf_strided from, pxf_strided to, pxf_pixel_format format,
                            int32_t width, int32_t rows)
{
    if ((int64_t)width * rows < LEAST_SHUFFLED_PIXELS || !HAS_SHUFFLE)
        return 0;
    const shuffle plan = plan_shuffle(from, to, format, width);
    for (int32_t y = 0; plan.count && y < rows; y++)
        shuffle_row(&plan, from.data + y * from.stride + plan.from_offset,
                    plan.pixels * from.pixel_stride, to.data + y * to.stride + plan.to_offset,
                    plan.pixels * to.pixel_stride);
    return plan.count * plan.pixels;
}

void pxf_samples_copy(pxf_strided from, pxf_strided to, pxf_pixel_format format, int32_t width,
                      int32_t rows)
{
    const size_t pixel_bytes = (size_t)format.samples * (size_t)format.sample_bytes;
    if (!from.pixel_stride && !to.pixel_stride) {
        for (int32_t y = 0; y < rows; y++)
            memmove(to.data + y * to.stride, from.data + y * from.stride,
                    (size_t)width * pixel_bytes);
        return;
    }
    from = filled_in(from, format);
    to = filled_in(to, format);
    const int32_t done = shuffle_rows(from, to, format, width, rows);
    assert(done <= width);
    /* A pixel whose samples are in order at both ends moves as one cell. */
    const bool whole =
        from.channel_stride == format.sample_bytes && to.channel_stride == format.sample_bytes;
    for (int32_t y = 0; done < width && y < rows; y++) {
        const uint8_t *source = from.data + y * from.stride + done * from.pixel_stride;
        uint8_t *target = to.data + y * to.stride + done * to.pixel_stride;
        for (int32_t c = 0; c < (whole ? 1 : format.samples); c++)
            copy_cells(whole ? pixel_bytes : (size_t)format.sample_bytes,
                       source + c * from.channel_stride, from.pixel_stride,
                       target + c * to.channel_stride, to.pixel_stride, width - done);
    }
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
