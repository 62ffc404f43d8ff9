/* A missing row is interpolated from the four rows around it, and then held near the mean of the
 * fields before and after: as near as the picture is still there. So what moves has no combs, and
 * what stands keeps all its detail. Samples stay as they are stored, plane by plane. */
#include "video/deinterlace.h"

#include <float.h>

/* Compilers turn a loop of a fixed length into vectors. */
enum { CHUNK = 64 };

/* The rows that a missing one is made from. */
enum {
    FAR_ABOVE,
    ABOVE,
    BELOW,
    FAR_BELOW,
    EARLIER, /* itself, half a frame before and after */
    LATER,
    ABOVE_BEFORE, /* its neighbours, a frame before and after */
    BELOW_BEFORE,
    ABOVE_AFTER,
    BELOW_AFTER,
    ROWS,
};

#define APART(a, b) (PXF_MAX(a, b) - PXF_MIN(a, b))

/* `rounds` is 1 for integers. A frame that is `alone` takes nothing from other fields. */
#define DEFINE_CHUNK(name, sample, wide, rounds)                                                   \
    static void name(void *restrict result, const void *const *rows, size_t at, float top,         \
                     bool alone)                                                                   \
    {                                                                                              \
        const sample *row[ROWS];                                                                   \
        for (int32_t k = 0; k < ROWS; k++)                                                         \
            row[k] = (const sample *)rows[k] + at;                                                 \
        const wide most = (wide)top, unknown = alone ? (wide)(2 * most) : 0;                       \
        for (int32_t i = 0; i < CHUNK; i++) {                                                      \
            const wide above = row[ABOVE][i], below = row[BELOW][i];                               \
            const wide earlier = row[EARLIER][i], later = row[LATER][i];                           \
            const wide since = (wide)(APART(above, (wide)row[ABOVE_BEFORE][i]) +                   \
                                      APART(below, (wide)row[BELOW_BEFORE][i]));                   \
            const wide until = (wide)(APART(above, (wide)row[ABOVE_AFTER][i]) +                    \
                                      APART(below, (wide)row[BELOW_AFTER][i]));                    \
            const wide own = (wide)APART(earlier, later);                                          \
            const wide beside = PXF_MAX(since, until), known = PXF_MAX(own, unknown);              \
            const wide motion = PXF_MAX(beside, known);                                            \
            const wide mean = (wide)((earlier + later + (rounds)) / 2);                            \
            const wide cubic = (wide)(9 * (above + below) - row[FAR_ABOVE][i] -                    \
                                      row[FAR_BELOW][i] + 8 * (rounds));                           \
            const wide low = (wide)(mean - motion), high = (wide)(mean + motion);                  \
            wide made = (wide)(cubic / 16);                                                        \
            made = PXF_MAX(made, low);                                                             \
            made = PXF_MIN(made, high);                                                            \
            made = PXF_MAX(made, (wide)0);                                                         \
            ((sample *)result)[i] = (sample)PXF_MIN(made, most);                                   \
        }                                                                                          \
    }

DEFINE_CHUNK(fill_bytes, uint8_t, int16_t, 1)
DEFINE_CHUNK(fill_words, uint16_t, int32_t, 1)
DEFINE_CHUNK(fill_floats, float, float, 0)

static void fill_row(uint8_t *result, const void *const *rows, size_t bytes, pxf_type type,
                     bool alone)
{
    const size_t size = (size_t)pxf_type_bytes(type), chunk = CHUNK * size;
    void (*fill)(void *restrict, const void *const *, size_t, float, bool) = size == 1 ? fill_bytes
                                                                             : size == 2
                                                                                 ? fill_words
                                                                                 : fill_floats;
    const float top = pxf_type_is_float(type) ? FLT_MAX / 4 : (float)pxf_type_max(type);
    size_t done = 0;
    for (; done + chunk <= bytes; done += chunk)
        fill(result + done, rows, done / size, top, alone);
    if (done == bytes)
        return;
    float copies[ROWS + 1][CHUNK];
    const void *ends[ROWS];
    for (int32_t k = 0; k < ROWS; k++)
        ends[k] =
            memcpy(memset(copies[k], 0, chunk), (const uint8_t *)rows[k] + done, bytes - done);
    fill(copies[ROWS], ends, 0, top, alone);
    memcpy(result + done, copies[ROWS], bytes - done);
}

/* A row outside the plane is the nearest of its own field. */
static uint8_t *row_of(const pxf_image *image, int32_t plane, int32_t y)
{
    const int32_t rows = pxf_plane_rows(image, plane, image->height);
    while (y < 0 || y >= rows)
        y += y < 0 ? 2 : -2;
    return pxf_image_plane(image, plane) + y * pxf_image_stride(image, plane);
}

void pxf_deinterlace_frame(const pxf_image *before, const pxf_image *frame, const pxf_image *after,
                           pxf_fields fields, const pxf_image *result)
{
    const bool alone = !before && !after;
    const pxf_image *past = before  ? before
                            : alone ? frame
                                    : after,
                    *future = after ? after : frame;
    for (int32_t plane = 0; plane < pxf_planes_describe(frame)->count; plane++) {
        const size_t bytes = pxf_plane_row_bytes(frame, plane, frame->width);
        const int32_t height = pxf_plane_rows(frame, plane, frame->height);
        for (int32_t y = 0; y < height; y++) {
            if (y % 2 == (fields == PXF_BOTTOM_FIRST) || height == 1) {
                memcpy(row_of(result, plane, y), row_of(frame, plane, y), bytes);
                continue;
            }
            const void *rows[ROWS] = {row_of(frame, plane, y - 3),  row_of(frame, plane, y - 1),
                                      row_of(frame, plane, y + 1),  row_of(frame, plane, y + 3),
                                      row_of(past, plane, y),       row_of(frame, plane, y),
                                      row_of(past, plane, y - 1),   row_of(past, plane, y + 1),
                                      row_of(future, plane, y - 1), row_of(future, plane, y + 1)};
            fill_row(row_of(result, plane, y), rows, bytes, frame->type, alone);
        }
    }
}
