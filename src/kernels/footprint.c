#include "kernels/footprint.h"

pxf_footprint pxf_footprint_of(const uint8_t *written, size_t samples)
{
    pxf_footprint footprint = {.written = written, .samples = samples};
    size_t count = 0;
    for (size_t i = 0; i < samples; i++)
        count += written[i];
    footprint.count = count;
    for (footprint.end = count ? samples : 0; count && !written[footprint.end - 1];)
        footprint.end--;
    while (count && !written[footprint.first])
        footprint.first++;
    return footprint;
}

/* A kernel on RGBA that skips a channel leaves every fourth sample alone. */
static bool has_period_of_four(const pxf_footprint *footprint)
{
    size_t counts[4] = {0}, least = SIZE_MAX, most = 0;
    for (size_t i = footprint->first; i < footprint->end; i++)
        counts[i % 4] += footprint->written[i];
    for (size_t i = 0; i < 4; i++) {
        least = PXF_MIN(least, counts[i]);
        most = PXF_MAX(most, counts[i]);
    }
    return least * 2 < most;
}

/* The pixels that have a written sample. */
typedef struct bounds {
    size_t left, right, top, bottom; /* the second of each pair is past the end */
    size_t count;
    unsigned channels;
} bounds;

static unsigned channels_at(const pxf_footprint *footprint, size_t pixel, size_t each)
{
    unsigned channels = 0;
    for (size_t c = 0; c < each; c++)
        channels |= (unsigned)footprint->written[pixel * each + c] << c;
    return channels;
}

static bounds bounds_of(const pxf_footprint *footprint, size_t width, size_t each)
{
    bounds box = {.left = width,
                  .top = footprint->first / each / width,
                  .bottom = (footprint->end - 1) / each / width + 1};
    for (size_t y = box.top; y < box.bottom; y++)
        for (size_t x = 0; x < width; x++) {
            const unsigned channels = channels_at(footprint, y * width + x, each);
            if (!channels)
                continue;
            box.left = PXF_MIN(box.left, x);
            box.right = PXF_MAX(box.right, x + 1);
            box.channels |= channels;
            box.count++;
        }
    return box;
}

/* Whether some row ends where no pixel of four samples does. */
static bool splits_a_pixel(const bounds *box, size_t width, size_t each)
{
    const bool has_gaps = box->right - box->left < width;
    const size_t rows = has_gaps ? PXF_MIN(box->bottom - box->top, 4) : 1;
    for (size_t y = box->bottom - rows; y < box->bottom; y++)
        if ((y * width + box->right) * each % 4 != 0)
            return true;
    return false;
}

bool pxf_footprint_is_picture(const pxf_footprint *footprint, size_t width, size_t height,
                              size_t samples_per_pixel)
{
    const size_t each = samples_per_pixel, samples = width * height * each;
    if (!footprint->count || footprint->end > samples || samples > footprint->samples ||
        has_period_of_four(footprint))
        return false;
    const bounds box = bounds_of(footprint, width, each);
    const size_t area = (box.right - box.left) * (box.bottom - box.top);
    const bool solid =
        box.count * 10 >= area * 9 &&
        channels_at(footprint, (box.bottom - 1) * width + box.right - 1, each) == box.channels;
    const bool centred = height - box.bottom <= box.top + PXF_MAX(2, height / 8) &&
                         width - box.right <= box.left + PXF_MAX(2, width / 8);
    return solid && centred && area * 8 >= width * height && splits_a_pixel(&box, width, each);
}
