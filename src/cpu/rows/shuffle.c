/* Moving samples. These are plain loops with constant sizes, which compilers vectorise. */
#include "cpu/rows/vector.h"

#define DEFINE(type)                                                                               \
    INLINE void split_##type(int32_t step, type *restrict a, type *restrict b, type *restrict c,   \
                             type *restrict d, const type *restrict in, size_t pixels)             \
    {                                                                                              \
        for (size_t i = 0; i < pixels; i++) {                                                      \
            a[i] = in[i * step];                                                                   \
            b[i] = in[i * step + 1];                                                               \
            if (step > 2)                                                                          \
                c[i] = in[i * step + 2];                                                           \
            if (step > 3)                                                                          \
                d[i] = in[i * step + 3];                                                           \
        }                                                                                          \
    }                                                                                              \
    INLINE void join_##type(int32_t step, type *restrict out, const void *const *in,               \
                            size_t pixels)                                                         \
    {                                                                                              \
        const type *plane[PXF_MAX_CHANNELS];                                                       \
        EACH (c, step)                                                                             \
            plane[c] = in[c];                                                                      \
        for (size_t i = 0; i < pixels; i++) {                                                      \
            EACH (c, step)                                                                         \
                out[i * step + c] = plane[c][i];                                                   \
        }                                                                                          \
    }
DEFINE(uint8_t)  // NOLINT(bugprone-macro-parentheses): a type
DEFINE(uint16_t) // NOLINT(bugprone-macro-parentheses)
DEFINE(uint32_t) // NOLINT(bugprone-macro-parentheses)

INLINE void split_step(int32_t step, void *const *out, const void *in, int32_t bytes, size_t pixels)
{
    void *c = step > 2 ? out[2] : NULL, *d = step > 3 ? out[3] : NULL;
    if (bytes == 1)
        split_uint8_t(step, out[0], out[1], c, d, in, pixels);
    else if (bytes == 2)
        split_uint16_t(step, out[0], out[1], c, d, in, pixels);
    else
        split_uint32_t(step, out[0], out[1], c, d, in, pixels);
}

INLINE void join_step(int32_t step, void *out, const void *const *in, int32_t bytes, size_t pixels)
{
    if (bytes == 1)
        join_uint8_t(step, out, in, pixels);
    else if (bytes == 2)
        join_uint16_t(step, out, in, pixels);
    else
        join_uint32_t(step, out, in, pixels);
}

static void split(void *const *out, const void *in, int32_t step, int32_t bytes, size_t pixels)
{
    if (step == 2)
        split_step(2, out, in, bytes, pixels);
    else if (step == 3)
        split_step(3, out, in, bytes, pixels);
    else
        split_step(4, out, in, bytes, pixels);
}

static void join(void *out, const void *const *in, int32_t step, int32_t bytes, size_t pixels)
{
    if (step == 2)
        join_step(2, out, in, bytes, pixels);
    else if (step == 3)
        join_step(3, out, in, bytes, pixels);
    else
        join_step(4, out, in, bytes, pixels);
}

#define PIXEL_SIZES(X) X(1) X(2) X(3) X(4) X(6) X(8) X(12) X(16)

/* One move of a power of two is cheaper than two that are exact. */
INLINE size_t move_size(size_t bytes)
{
    return bytes % 3 ? bytes : bytes / 3 * 4;
}

INLINE void reverse_size(size_t bytes, uint8_t *restrict out, const uint8_t *restrict in,
                         size_t pixels)
{
    for (size_t i = 0; i < pixels; i++)
        memcpy(out + i * bytes, in + (pixels - 1 - i) * bytes, move_size(bytes));
}

static void reverse(void *out, const void *in, int32_t pixel_bytes, size_t pixels)
{
#define REVERSE(bytes)                                                                             \
    if (pixel_bytes == (bytes))                                                                    \
        reverse_size(bytes, out, in, pixels);
    PIXEL_SIZES(REVERSE)
}

INLINE void move_column(size_t bytes, size_t move, uint8_t *out, const uint8_t *in,
                        ptrdiff_t stride, int32_t width)
{
    _Pragma("GCC unroll 4") for (int32_t x = 0; x < width; x++)
        memcpy(out + x * bytes, in + x * stride, move);
}

INLINE void transpose_size(size_t bytes, void *const *out, const uint8_t *in, ptrdiff_t stride,
                           int32_t width, int32_t height)
{
    enum { RUN = 32 };
    for (int32_t x = 0; x < width; x += RUN) {
        for (int32_t y = 0; y < height; y++) {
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

static void stream(void *out, const void *in, size_t bytes)
{
    size_t done = 0;
#if VECTOR_BYTES > 16
    done = PXF_MIN(-(uintptr_t)out % 64, bytes);
    memcpy(out, in, done);
    for (; done + 64 <= bytes; done += 64) {
        EACH (u, 64 / VECTOR_BYTES)
            X86(stream_ps)
        ((float *)((uint8_t *)out + done) + u * LANES, (vf32)load(in, done + u * VECTOR_BYTES));
    }
#endif
    memcpy((uint8_t *)out + done, at(in, done), bytes - done);
}

void AT_LEVEL(pxf_rows_shuffle)(pxf_rows *rows)
{
    rows->split = split;
    rows->join = join;
    rows->reverse = reverse;
    rows->transpose = transpose;
    rows->copy = copy;
    rows->stream = stream;
}
