/* Moving whole pixels. */
#include "cpu/rows/vector.h"

/* One move of a power of two is cheaper than two that are exact. */
INLINE size_t move_size(size_t bytes)
{
    return bytes % 3 ? bytes : bytes / 3 * 4;
}

/* Reverses the whole pixels of a piece. They begin at its byte `from`, and end up at `to`. */
INLINE piece reverse_piece(int32_t bytes, piece v, int32_t from, int32_t to)
{
    piece index;
    EACH (i, PXF_PIECE_BYTES)
        index[i] = (uint8_t)(from + (PXF_PIECE_BYTES / bytes - 1 - (i - to) / bytes) * bytes +
                             (i - to) % bytes) &
                   15;
    return shuffle_piece(v, index);
}

/* Processors do not foresee a row that is read from its end, so the `next` is prefetched. */
INLINE void reverse_row(int32_t bytes, uint8_t *restrict out, const uint8_t *restrict in,
                        const uint8_t *next, size_t pixels)
{
    const size_t size = pixels * bytes, whole = PXF_PIECE_BYTES / bytes * bytes;
    const int32_t spare = PXF_PIECE_BYTES % bytes;
    if (!spare && size >= VECTOR_BYTES && HAS_SHUFFLE) {
        const vu8 index = (byte_numbers() & 15) ^ (uint8_t)(PXF_PIECE_BYTES - bytes);
#pragma GCC unroll 2
        for (size_t i = 0; i < size - VECTOR_BYTES; i += VECTOR_BYTES) {
            __builtin_prefetch(next + i);
            store(out, i, shuffle_pieces(reverse_pieces(load(in, size - VECTOR_BYTES - i)), index));
        }
        store(out, size - VECTOR_BYTES, shuffle_pieces(reverse_pieces(load(in, 0)), index));
    } else if (VECTOR_BYTES > 16 && bytes == 12 && size >= VECTOR_BYTES + 12) {
        /* A vector takes as many pixels as it holds, and the last few go singly. */
        enum { MOVED = LANES / 3 * 12 };
        const vi32 index = LANES - 3 - lane_numbers() / 3 * 3 + lane_numbers() % 3;
#pragma GCC unroll 2
        for (size_t i = 0; i <= size - VECTOR_BYTES; i += MOVED) {
            __builtin_prefetch(next + i);
            __builtin_prefetch(out + i + 2048, 1);
            store(out, i, (vu8)permute((vi32)load(in, size - VECTOR_BYTES - i), index));
        }
        for (size_t i = 0; i < VECTOR_BYTES; i += 12)
            memcpy(out + size - 12 - i, in + i, 12);
    } else if (size >= whole + bytes && HAS_SHUFFLE) {
        size_t i = 0;
        for (; i + (UNROLL - 1) * whole <= size - PXF_PIECE_BYTES; i += UNROLL * whole) {
            __builtin_prefetch(next + i);
            EACH (u, UNROLL)
                store_piece(out, i + u * whole,
                            reverse_piece(bytes,
                                          load_piece(in, size - PXF_PIECE_BYTES - i - u * whole),
                                          spare, 0));
        }
        for (; i <= size - PXF_PIECE_BYTES; i += whole)
            store_piece(out, i,
                        reverse_piece(bytes, load_piece(in, size - PXF_PIECE_BYTES - i), spare, 0));
        /* The last piece spoils the pixel before it. */
        store_piece(out, size - PXF_PIECE_BYTES, reverse_piece(bytes, load_piece(in, 0), 0, spare));
        memcpy(out + size - whole - bytes, in + whole, bytes);
    } else {
        for (size_t i = 0; i < pixels; i++)
            memcpy(out + i * bytes, in + (pixels - 1 - i) * bytes, bytes);
    }
}

static void reverse(uint8_t *out, ptrdiff_t out_stride, const uint8_t *in, ptrdiff_t in_stride,
                    int32_t pixel_bytes, size_t pixels, int32_t count)
{
#define REVERSE(bytes)                                                                             \
    if (pixel_bytes == (bytes))                                                                    \
        for (int32_t y = 0; y < count; y++)                                                        \
            reverse_row(bytes, out + y * out_stride, in + y * in_stride,                           \
                        in + PXF_MIN(y + 1, count - 1) * in_stride, pixels);
    PIXEL_SIZES(REVERSE)
}

/* Makes as many rows as a piece has pixels, each of one vector. */
INLINE void transpose_block(int32_t bytes, uint8_t *out, ptrdiff_t out_stride, const uint8_t *in,
                            ptrdiff_t in_stride)
{
    const int32_t side = PXF_PIECE_BYTES / bytes;
    vu8 v[PXF_PIECE_BYTES], zipped[PXF_PIECE_BYTES];
    EACH (i, side)
        v[i] = load_pieces(in + i * in_stride, side * in_stride);
    EACH (round, __builtin_ctz(side)) {
        EACH (i, side)
            zipped[i] = zip_pieces(bytes, v[i / 2], v[(i + side) / 2], i % 2);
        EACH (i, side)
            v[i] = zipped[i];
    }
    EACH (i, side)
        store(out, i * out_stride, v[i]);
}

INLINE void move_column(size_t bytes, size_t move, uint8_t *out, const uint8_t *in,
                        ptrdiff_t stride, int32_t width)
{
#pragma GCC unroll 4
    for (int32_t x = 0; x < width - 1; x++)
        memcpy(out + x * bytes, in + x * stride, move);
    memcpy(out + (width - 1) * bytes, in + (width - 1) * stride, bytes);
}

/* A few rows of the input at a time, so that their cache lines are used up while they are near. */
INLINE void transpose_size(int32_t bytes, uint8_t *out, ptrdiff_t out_stride, const uint8_t *in,
                           ptrdiff_t in_stride, int32_t width, int32_t height)
{
    const int32_t side = PXF_PIECE_BYTES / bytes, run = bytes % 3 ? 64 / bytes : 32;
    const bool in_blocks = bytes % 3 && width >= run && height >= side;
    EXACT_BLOCKS (x, (size_t)width, run) {
        for (size_t next = x + run; next < PXF_MIN(x + 2 * run, (size_t)width); next++)
            pxf_fetch_bytes(in + (ptrdiff_t)next * in_stride, height * bytes);
        uint8_t *to = out + x * bytes;
        const uint8_t *from = in + (ptrdiff_t)x * in_stride;
        if (in_blocks) {
            EXACT_BLOCKS (y, (size_t)height, side)
                for (int32_t i = 0; i < run; i += VECTOR_BYTES / bytes)
                    transpose_block(bytes, to + (ptrdiff_t)y * out_stride + i * bytes, out_stride,
                                    from + i * in_stride + y * bytes, in_stride);
            continue;
        }
        for (int32_t y = 0; y < height - 1; y++)
            move_column(bytes, move_size(bytes), to + y * out_stride, from + y * bytes, in_stride,
                        PXF_MIN(run, width));
        move_column(bytes, bytes, to + (height - 1) * out_stride, from + (height - 1) * bytes,
                    in_stride, PXF_MIN(run, width));
    }
}

static void transpose(uint8_t *out, ptrdiff_t out_stride, const uint8_t *in, ptrdiff_t in_stride,
                      int32_t pixel_bytes, int32_t width, int32_t height)
{
#define TRANSPOSE(bytes)                                                                           \
    if (pixel_bytes == (bytes))                                                                    \
        transpose_size(bytes, out, out_stride, in, in_stride, width, height);
    PIXEL_SIZES(TRANSPOSE)
}

/* Pixels of three samples, of which three words hold a whole number. */
INLINE void swizzle_thirds(uint8_t *restrict out, const uint8_t *restrict in,
                           const pxf_swizzle *given, size_t bytes)
{
    const vu8 index = repeat_piece(load_piece(given->index, 0));
    const vi32 lanes = lane_numbers(), spread = lanes - lanes / 4, closed = lanes + lanes / 3;
    if (given->reordered_bytes == 4) {
        const vi32 from = lanes / 3 * 3 + (permute((vi32)index, lanes % 3) & 0xff) / 4;
#pragma GCC unroll 4
        for (size_t i = 0; i < bytes; i += LANES / 3 * 12)
            store(out, i, (vu8)permute((vi32)load(in, i), from));
        return;
    }
#pragma GCC unroll 2
    for (size_t i = 0; i < bytes; i += 3 * LANES)
        store(out, i,
              (vu8)permute((vi32)shuffle_pieces((vu8)permute((vi32)load(in, i), spread), index),
                           closed));
}

static void swizzle(uint8_t *restrict out, const uint8_t *restrict in, const pxf_swizzle *given,
                    size_t bytes)
{
    const piece index = load_piece(given->index, 0), fill = load_piece(given->fill, 0);
    const ptrdiff_t from = given->in_advance, to = given->out_advance;
    if (from == PXF_PIECE_BYTES && to == from) {
#pragma GCC unroll 2
        for (size_t i = 0; i < bytes; i += VECTOR_BYTES)
            store(out, i, shuffle_pieces(load(in, i), repeat_piece(index)) | repeat_piece(fill));
    } else if (VECTOR_BYTES > 16 && given->reordered_bytes >= (VECTOR_BYTES == 64 ? 1 : 4)) {
        swizzle_thirds(out, in, given, bytes);
    } else {
        for (const uint8_t *end = out + bytes; out < end; in += UNROLL * from, out += UNROLL * to) {
            EACH (u, UNROLL)
                store_piece(out, u * to, shuffle_piece(load_piece(in, u * from), index) | fill);
        }
    }
}

static void pick(uint8_t *restrict out, const uint8_t *restrict in, const pxf_pick *picks,
                 int32_t count)
{
#pragma GCC unroll 4
    for (const pxf_pick *one = picks; one < picks + count; one++)
        store_piece(out, one->to,
                    shuffle_piece(load_piece(in, one->from), load_piece(one->index, 0)));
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

/* Each row goes in pieces of `size` bytes, the last of which overlaps the one before. */
INLINE void copy_pieces(size_t size, uint8_t *out, ptrdiff_t out_stride, const uint8_t *in,
                        ptrdiff_t in_stride, size_t bytes, int32_t count)
{
    for (int32_t y = 0; y < count; y++) {
        uint8_t *to = out + y * out_stride;
        const uint8_t *from = in + y * in_stride;
        const ptrdiff_t ahead = y + 1 < count ? in_stride : 0;
        EXACT_BLOCKS (i, bytes, size) {
            if (size != 64) {
                memcpy(to + i, from + i, size);
                continue;
            }
            __builtin_prefetch(from + ahead + i);
            EACH (u, 64 / VECTOR_BYTES)
                store(to, i + u * VECTOR_BYTES, load(from, i + u * VECTOR_BYTES));
        }
    }
}

static void copy_rows(uint8_t *out, ptrdiff_t out_stride, const uint8_t *in, ptrdiff_t in_stride,
                      size_t bytes, int32_t count)
{
    if (out_stride == (ptrdiff_t)bytes && in_stride == out_stride)
        memcpy(out, in, bytes * count);
    else if (bytes >= 64)
        copy_pieces(64, out, out_stride, in, in_stride, bytes, count);
    else if (bytes >= 16)
        copy_pieces(16, out, out_stride, in, in_stride, bytes, count);
    else if (bytes >= 4)
        copy_pieces(4, out, out_stride, in, in_stride, bytes, count);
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
    rows->swizzle = swizzle;
    rows->pick = pick;
    rows->copy = copy;
    rows->copy_rows = copy_rows;
    rows->stream = stream;
}
