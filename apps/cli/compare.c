#include "cli.h"
#include "json.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { CHANNELS = 4, ALPHA = 3 };

/* Where R, G, B and alpha lie in a pixel of each layout that a file is read as; -1: opaque. */
static const struct {
    int samples, place[CHANNELS];
} layouts[] = {
    [PXF_RGB] = {3, {0, 1, 2, -1}},  [PXF_BGR] = {3, {2, 1, 0, -1}},
    [PXF_RGBA] = {4, {0, 1, 2, 3}},  [PXF_BGRA] = {4, {2, 1, 0, 3}},
    [PXF_RGBX] = {4, {0, 1, 2, -1}}, [PXF_BGRX] = {4, {2, 1, 0, -1}},
    [PXF_GRAY] = {1, {0, 0, 0, -1}}, [PXF_GRAY_ALPHA] = {2, {0, 0, 0, 1}},
};

typedef struct difference {
    double largest, sum, squares, samples;
} difference;

/* In 8-bit codes. */
static double sample(const pxf_image *image, int32_t x, int32_t y, int channel)
{
    int place = layouts[image->layout].place[channel];
    if (place < 0)
        return 255;
    const void *row = (const char *)image->data + image->stride * y;
    size_t index = (size_t)x * layouts[image->layout].samples + place;
    if (image->type == PXF_U8)
        return ((const uint8_t *)row)[index];
    if (image->type == PXF_U16)
        return ((const uint16_t *)row)[index] / 257.0;
    return ((const float *)row)[index] * 255.0;
}

static double distance(double a, double b)
{
    if (a == b || (isnan(a) && isnan(b)))
        return 0;
    return isnan(a) || isnan(b) ? INFINITY : fabs(a - b);
}

/* A channel counts if either image has it. */
static bool counts(const pxf_image *image, int channel)
{
    const int *place = layouts[image->layout].place;
    return channel == ALPHA ? place[ALPHA] >= 0 : channel == 0 || place[channel] != place[0];
}

static difference measure(const pxf_image *a, const pxf_image *b)
{
    difference found = {0};
    for (int32_t y = 0; y < a->height; y++) {
        for (int channel = 0; channel < CHANNELS; channel++) {
            if (!counts(a, channel) && !counts(b, channel))
                continue;
            found.samples += a->width;
            for (int32_t x = 0; x < a->width; x++) {
                double apart = distance(sample(a, x, y, channel), sample(b, x, y, channel));
                found.largest = apart > found.largest ? apart : found.largest;
                found.sum += apart;
                found.squares += apart * apart;
            }
        }
    }
    return found;
}

static int report(const cli_args *args, difference found)
{
    double mean = found.sum / found.samples;
    double psnr = 10 * log10(255.0 * 255.0 * found.samples / found.squares);
    /* 16-bit codes over 257 are not exact, and must not tip a whole tolerance. */
    bool within = found.largest <= args->tolerance * (1 + 1e-12);
    if (args->json) {
        cli_json json = {0};
        cli_json_open(&json, NULL, '{');
        cli_json_number(&json, "max", found.largest);
        cli_json_number(&json, "mean", mean);
        cli_json_number(&json, "psnr", psnr);
        cli_json_bool(&json, "within_tolerance", within);
        cli_json_close(&json, '}');
    } else if (!args->quiet) {
        printf("largest difference %.6g, mean %.6g, PSNR %.2f dB\n", found.largest, mean, psnr);
    }
    return within ? CLI_DONE : CLI_FAILED;
}

static int compare(const cli_args *args, pxf_image images[2])
{
    const char **paths = args->operands.items;
    pxf_error error;
    for (int i = 0; i < 2; i++)
        if (pxf_image_read(paths[i], &args->io, &images[i], NULL, &error) != PXF_OK)
            return cli_error(&error);
    if (images[0].width != images[1].width || images[0].height != images[1].height)
        return cli_fail(CLI_FAILED, "the sizes differ: %s is %dx%d and %s is %dx%d", paths[0],
                        images[0].width, images[0].height, paths[1], images[1].width,
                        images[1].height);
    return report(args, measure(&images[0], &images[1]));
}

int cli_compare(const cli_args *args)
{
    pxf_image images[2] = {0};
    int status = compare(args, images);
    pxf_image_destroy(&images[0]);
    pxf_image_destroy(&images[1]);
    return status;
}
