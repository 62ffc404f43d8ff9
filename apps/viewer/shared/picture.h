/* Pictures in memory that the window and the worker share. Chains run straight into it. */
#ifndef VIEW_PICTURE_H
#define VIEW_PICTURE_H

#include "shared/protocol.h"

#include <math.h>

/* A file in memory whose size only ever grows. It is the window's, so it outlives any worker. */
typedef struct view_slot {
    int fd;
    uint8_t *memory;
    size_t bytes;
} view_slot;

typedef struct view_picture {
    view_shape shape;
    uint8_t *pixels; /* NULL: none */
} view_picture;

bool view_slot_create(view_slot *slot);
void view_slot_close(view_slot *slot);

/* The slot's memory as a picture; it has no pixels if the shape is unsound or does not fit. */
view_picture view_slot_read(view_slot *slot, view_shape shape);

/* The same for writing. New pages are had soonest all `at_once`, but that cannot be cancelled. */
view_picture view_slot_grow(view_slot *slot, view_shape shape, bool at_once);

pxf_image view_picture_image(const view_picture *picture);
size_t view_picture_pixel_bytes(const view_picture *picture);

/* Counts the codes of red, green and blue, in an even sample of a large picture. */
void view_picture_histogram(const view_picture *picture, uint32_t counts[3][VIEW_BINS]);

/* The 8-bit code that shows a sample. `curve` is view_srgb_curve for linear ones, else NULL. */
static inline uint32_t view_code(const uint8_t *pixel, int32_t channel, int32_t type,
                                 const uint8_t *curve)
{
    if (type == PXF_U8)
        return pixel[channel];
    if (type == PXF_U16)
        return (((const uint16_t *)pixel)[channel] + 128U) / 257;
    float value = ((const float *)pixel)[channel];
    value = value > 0 ? MIN(value, 1) : 0;
    float code = value * (curve ? VIEW_CURVE_STEPS : 255) + 0.5F;
    return curve ? curve[(int32_t)code] : (uint32_t)code;
}

/* The same up to VIEW_FINE_TOP. */
static inline uint32_t view_fine_code(const uint8_t *pixel, int32_t channel, int32_t type,
                                      const uint8_t *curve)
{
    if (type == PXF_U16)
        return (((const uint16_t *)pixel)[channel] * 4U + 128) / 257;
    return 4 * view_code(pixel, channel, type, curve);
}

#endif
