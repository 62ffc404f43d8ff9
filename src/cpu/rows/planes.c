/* Between pixels and planes. Most are plain loops with constant sizes, which compilers vectorise.
 */
#include "cpu/rows/vector.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define DEFINE(type)                                                                               \
    INLINE __attribute__((unused)) void split_##type(                                              \
        int32_t step, type *restrict a, type *restrict b, type *restrict c, type *restrict d,      \
        const type *restrict in, size_t pixels)                                                    \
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
// NOLINTEND(bugprone-macro-parentheses)
DEFINE(uint8_t)
DEFINE(uint16_t)
DEFINE(uint32_t)

#if VECTOR_BYTES == 32

#include "cpu/rows/planes.h"

INLINE void split_vectors(int32_t step, int32_t bytes, void *const *planes, const void *in,
                          size_t pixels)
{
    void *out[PXF_MAX_CHANNELS];
    EACH (c, step)
        out[c] = planes[c];
    for (size_t i = 0; i < pixels * bytes; i += VECTOR_BYTES) {
        vu8 v[PXF_MAX_CHANNELS];
        load_planes(step, bytes, v, at(in, i * step));
        EACH (c, step)
            store(out[c], i, v[c]);
    }
}

INLINE void join_thirds(int32_t bytes, uint8_t *out, const void *const *planes, size_t pixels)
{
    const void *in[] = {planes[0], planes[1], planes[2]};
    for (size_t i = 0; i < pixels * bytes; i += VECTOR_BYTES)
        store_thirds(bytes, out + i * 3, (vu8[]){load(in[0], i), load(in[1], i), load(in[2], i)});
}

#endif

INLINE void split_size(int32_t step, int32_t bytes, void *const *out, const void *in, size_t pixels)
{
#if VECTOR_BYTES == 32
    split_vectors(step, bytes, out, in, pixels);
#else
    void *c = step > 2 ? out[2] : NULL, *d = step > 3 ? out[3] : NULL;
    if (bytes == 1)
        split_uint8_t(step, out[0], out[1], c, d, in, pixels);
    else if (bytes == 2)
        split_uint16_t(step, out[0], out[1], c, d, in, pixels);
    else
        split_uint32_t(step, out[0], out[1], c, d, in, pixels);
#endif
}

INLINE void join_size(int32_t step, int32_t bytes, void *out, const void *const *in, size_t pixels)
{
#if VECTOR_BYTES == 32
    if (step == 3) {
        join_thirds(bytes, out, in, pixels);
        return;
    }
#endif
    if (bytes == 1)
        join_uint8_t(step, out, in, pixels);
    else if (bytes == 2)
        join_uint16_t(step, out, in, pixels);
    else
        join_uint32_t(step, out, in, pixels);
}

#define FORMS(X) X(2, 1) X(2, 2) X(2, 4) X(3, 1) X(3, 2) X(3, 4) X(4, 1) X(4, 2) X(4, 4)

static void split(void *const *out, const void *in, int32_t step, int32_t bytes, size_t pixels)
{
#define SPLIT(samples, size)                                                                       \
    if (step == (samples) && bytes == (size))                                                      \
        split_size(samples, size, out, in, pixels);
    FORMS(SPLIT)
}

static void join(void *out, const void *const *in, int32_t step, int32_t bytes, size_t pixels)
{
#define JOIN(samples, size)                                                                        \
    if (step == (samples) && bytes == (size))                                                      \
        join_size(samples, size, out, in, pixels);
    FORMS(JOIN)
}

void AT_LEVEL(pxf_rows_planes)(pxf_rows *rows)
{
    rows->split = split;
    rows->join = join;
}
