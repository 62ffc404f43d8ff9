/* Moving whole pixels. */
#include "cpu/rows/vector.h"

#define PIXEL_SIZES(X) X(1) X(2) X(3) X(4) X(6) X(8) X(12) X(16)

/* One move of a power of two is cheaper than two that are exact. */
INLINE size_t move_size(size_t bytes)
{
    return bytes % 3 ? bytes : bytes / 3 * 4;
}

typedef VECTOR(uint8_t, 16) block;

INLINE block load_block(const uint8_t *from)
{
    block v;
    memcpy(&v, from, sizeof v);
    return v;
}

/* In a shorter row of bytes, the scalar tail of the compiler's own loop takes most of the time. */
enum { SHORT_ROW = 256 };

INLINE void reverse_size(size_t bytes, uint8_t *restrict out, const uint8_t *restrict in,
                         size_t pixels)
{
    size_t i = 0;
#if VECTOR_BYTES > 16 || defined(__aarch64__)
    for (; bytes == 3 && i + 5 <= pixels; i += 5) {
        block v = load_block(in + (pixels - 5 - i) * bytes);
        v = __builtin_shufflevector(v, v, 12, 13, 14, 9, 10, 11, 6, 7, 8, 3, 4, 5, 0, 1, 2, 15);
        memcpy(out + i * bytes, &v, sizeof v);
    }
    if (bytes == 1 && pixels >= sizeof(block) && pixels < SHORT_ROW) {
        for (; i < pixels; i += sizeof(block)) {
            const size_t first = PXF_MIN(i, pixels - sizeof(block));
            block v = load_block(in + pixels - sizeof(block) - first);
            v = __builtin_shufflevector(v, v, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
            memcpy(out + first, &v, sizeof v);
        }
        return;
    }
#endif
    for (; i < pixels; i++)
        memcpy(out + i * bytes, in + (pixels - 1 - i) * bytes, move_size(bytes));
}

static void reverse(uint8_t *out, ptrdiff_t out_stride, const uint8_t *in, ptrdiff_t in_stride,
                    int32_t pixel_bytes, size_t pixels, int32_t count)
{
#define REVERSE(bytes)                                                                             \
    if (pixel_bytes == (bytes))                                                                    \
        for (int32_t y = 0; y < count; y++)                                                        \
            reverse_size(bytes, out + y * out_stride, in + y * in_stride, pixels);
    PIXEL_SIZES(REVERSE)
}

INLINE void move_column(size_t bytes, size_t move, uint8_t *out, const uint8_t *in,
                        ptrdiff_t stride, int32_t width)
{
    _Pragma("GCC unroll 4") for (int32_t x = 0; x < width; x++)
        memcpy(out + x * bytes, in + x * stride, move);
}

INLINE block zip_pixels(size_t bytes, block a, block b, int32_t half)
{
    typedef VECTOR(uint16_t, 8) words;
    typedef VECTOR(uint32_t, 4) quad;
    if (bytes == 1)
        return half ? __builtin_shufflevector(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29,
                                              14, 30, 15, 31)
                    : __builtin_shufflevector(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22,
                                              7, 23);
    if (bytes == 2)
        return (block)(half
                           ? __builtin_shufflevector((words)a, (words)b, 4, 12, 5, 13, 6, 14, 7, 15)
                           : __builtin_shufflevector((words)a, (words)b, 0, 8, 1, 9, 2, 10, 3, 11));
    return (block)(half ? __builtin_shufflevector((quad)a, (quad)b, 2, 6, 3, 7)
                        : __builtin_shufflevector((quad)a, (quad)b, 0, 4, 1, 5));
}

/* As many pixels each way as a block holds. */
INLINE void transpose_square(size_t bytes, void *const *out, int32_t x, const uint8_t *in,
                             ptrdiff_t stride)
{
    const int32_t side = (int32_t)(sizeof(block) / bytes);
    block v[sizeof(block)], zipped[sizeof(block)];
    EACH (i, side)
        v[i] = load_block(in + i * stride);
    EACH (round, __builtin_ctz(side)) {
        EACH (i, side)
            zipped[i] = zip_pixels(bytes, v[i / 2], v[(i + side) / 2], i % 2);
        EACH (i, side)
            v[i] = zipped[i];
    }
    EACH (i, side)
        memcpy((uint8_t *)out[i] + x * bytes, &v[i], sizeof(block));
}

INLINE void transpose_size(size_t bytes, void *const *out, const uint8_t *in, ptrdiff_t stride,
                           int32_t width, int32_t height)
{
    enum { RUN = 32 };
    const int32_t side = bytes <= 4 && bytes != 3 ? (int32_t)(sizeof(block) / bytes) : 0;
    for (int32_t x = 0; x < width; x += RUN) {
        int32_t y = 0;
        for (; side && x + RUN <= width && y + side <= height; y += side)
            for (int32_t i = x; i < x + RUN; i += side)
                transpose_square(bytes, out + y, i, in + i * stride + y * bytes, stride);
        for (; y < height; y++) {
            uint8_t *to = (uint8_t *)out[y] + x * bytes;
            const uint8_t *from = in + x * stride + y * bytes;
            if (y + 1 < height)
                move_column(bytes, move_size(bytes), to, from, stride, PXF_MIN(RUN, width - x));
            else
                move_column(bytes, bytes, to, from, stride, PXF_MIN(RUN, width - x));
        }
    }
}

static void transpose(void *const *out, const uint8_t *in, ptrdiff_t stride, int32_t pixel_bytes,
                      int32_t width, int32_t height)
{
#define TRANSPOSE(bytes)                                                                           \
    if (pixel_bytes == (bytes))                                                                    \
        transpose_size(bytes, out, in, stride, width, height);
    PIXEL_SIZES(TRANSPOSE)
}

static void copy(void *out, const void *in, const void *ahead, size_t bytes)
{
    if (bytes < 64) {
        memcpy(out, in, bytes);
        return;
    }
    for (size_t done = 0; done < bytes; done += 64) {
        size_t i = PXF_MIN(done, bytes - 64);
        __builtin_prefetch(at(ahead, i));
        EACH (u, 64 / VECTOR_BYTES)
            store(out, i + u * VECTOR_BYTES, load(in, i + u * VECTOR_BYTES));
    }
}

static void copy_overrun(void *out, const void *in)
{
    EACH (u, PXF_OVERRUN_VECTORS)
        store(out, u * VECTOR_BYTES, load(in, u * VECTOR_BYTES));
}

/* Each row goes in pieces of `piece` bytes, the last of which overlaps the one before. */
INLINE void copy_pieces(size_t piece, uint8_t *out, ptrdiff_t out_stride, const uint8_t *in,
                        ptrdiff_t in_stride, size_t bytes, int32_t count)
{
    for (int32_t y = 0; y < count; y++) {
        for (size_t done = 0; done < bytes; done += piece) {
            const size_t i = PXF_MIN(done, bytes - piece);
            memcpy(out + y * out_stride + i, in + y * in_stride + i, piece);
        }
    }
}

static void copy_rows(uint8_t *out, ptrdiff_t out_stride, const uint8_t *in, ptrdiff_t in_stride,
                      size_t bytes, int32_t count)
{
    if (out_stride == (ptrdiff_t)bytes && in_stride == out_stride)
        memcpy(out, in, bytes * count);
    else if (bytes >= 16)
        copy_pieces(16, out, out_stride, in, in_stride, bytes, count);
    else
        copy_pieces(1, out, out_stride, in, in_stride, bytes, count);
}

static void stream(void *out, const void *in, size_t bytes)
{
    size_t done = 0;
#if VECTOR_BYTES > 16
    done = PXF_MIN(-(uintptr_t)out % 64, bytes);
    memcpy(out, in, done);
    for (; done + 64 <= bytes; done += 64) {
        float *line = (float *)((uint8_t *)out + done);
        EACH (u, 64 / VECTOR_BYTES) {
            vf32 v = (vf32)load(in, done + u * VECTOR_BYTES);
            X86(stream_ps)(line + u * LANES, v);
        }
    }
#endif
    memcpy((uint8_t *)out + done, at(in, done), bytes - done);
}

void AT_LEVEL(pxf_rows_shuffle)(pxf_rows *rows)
{
    rows->reverse = reverse;
    rows->transpose = transpose;
    rows->copy = copy;
    rows->copy_overrun = copy_overrun;
    rows->copy_rows = copy_rows;
    rows->stream = stream;
}
