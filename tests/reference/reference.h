/* The filters as they are defined, in plain double precision, sharing no code with the library.
 * It reads chain text for itself, and takes only chains that are right. */
#ifndef REFERENCE_H
#define REFERENCE_H

#include "reference/real.h"
#include "support/images.h"

/* 1 or 3 colours, then alpha if there is any. */
typedef struct ref_image {
    int32_t width, height;
    int colours;
    bool alpha;
    ref_real *samples;
    bool interpolated; /* some step has scaled or warped it */
    /* For a store as YUV. Along a paired axis chroma is the mean of its two pixels, and what was
     * only moved is not limited to the colours of RGB. */
    bool paired[2], only_moved;
} ref_image;

/* What a chain can see besides its input. */
typedef struct ref_context {
    const pxf_image *(*bound)(const char *name); /* for a "$name" that the chain lacks */
    const char *directory;                       /* of the files that it names */
    double time, frame;
    const pxf_image *output; /* needed if both it and the input are YUV */
} ref_context;

enum { REF_SEED = 11 };

/* `context` may be NULL. Filters that draw do so as a run with REF_SEED and the index 0 does. */
ref_image ref_run(const char *chain, const pxf_image *input, const ref_context *context);
void ref_image_destroy(ref_image *image);

static inline int ref_channels(const ref_image *image)
{
    return image->colours + image->alpha;
}

static inline ref_real *ref_pixel(const ref_image *image, int32_t x, int32_t y)
{
    return image->samples + ((size_t)y * image->width + x) * ref_channels(image);
}

typedef struct ref_verdict {
    const char *fault; /* how the accuracy promise is broken, and where; NULL if it is kept */
    size_t samples;
    size_t excused; /* samples whose slack is wider than an 8-bit code */
} ref_verdict;

/* Holds `got`, of any type and layout, to the promise. The mean error is promised for random input
 * alone. */
ref_verdict ref_judge(const ref_image *wanted, const pxf_image *got, bool random_input);

#endif
