/* What the reference's filters share: their arguments, and working images. */
#ifndef REFERENCE_STEP_H
#define REFERENCE_STEP_H

#include "reference/reference.h"

enum { REF_MAX_ARGUMENTS = 12, REF_MAX_NAME = 32, REF_MAX_VARIABLES = 256, REF_BY_NAME = -1 };

typedef struct ref_argument {
    char name[REF_MAX_NAME]; /* empty if it is given by position */
    char *text;              /* a word, a picture or a string; NULL for numbers */
    double *numbers;
    int count, rows;
} ref_argument;

/* The names that arithmetic may read. */
typedef struct ref_scope {
    char names[REF_MAX_VARIABLES][REF_MAX_NAME];
    double values[REF_MAX_VARIABLES];
    int count;
} ref_scope;

/* NULL if there is none. */
const double *ref_variable(const ref_scope *scope, const char *name);
void ref_variable_set(ref_scope *scope, const char *name, double value);
double ref_arithmetic(const char **text, const ref_scope *scope);

typedef struct ref_chain ref_chain;

typedef struct ref_step {
    char name[REF_MAX_NAME];
    ref_argument arguments[REF_MAX_ARGUMENTS];
    int count;
    int place; /* among all the steps of the text */
    ref_context context;
    int32_t bins;
    pxf_type type; /* of the chain's input */
    ref_chain *chain;
    bool *interpolates; /* set if it reads a picture that is `interpolated` */
} ref_step;

/* Reads a step and the bar after it; false at the end of the statement. */
bool ref_step_read(const char **text, const ref_scope *scope, ref_step *step);
void ref_argument_read(const char **text, const ref_scope *scope, ref_argument *argument);
void ref_step_clear(ref_step *step);

/* Copies the name at `text`, which may be empty, and moves past it and any space around it. */
void ref_name_read(const char **text, char name[REF_MAX_NAME]);

/* Moves past `token` and the space around it, if it is next. */
bool ref_take(const char **text, const char *token);

/* NULL if it is not given. */
const ref_argument *ref_given(const ref_step *step, int position, const char *name);
const ref_argument *ref_required(const ref_step *step, int position, const char *name);
double ref_number(const ref_step *step, int position, const char *name, double otherwise);

/* The index of the word in `choices`, which ends with NULL and starts with the default. */
int ref_choice(const ref_step *step, int position, const char *name, const char *const *choices);

/* A step's draws, in turn. Each is from `low` up to `high`. */
typedef struct ref_draws {
    uint64_t next;
} ref_draws;

ref_draws ref_draws_of(const ref_step *step);
double ref_draw(ref_draws *draws, double low, double high);

/* The picture that an argument names, for the caller to destroy. */
ref_image ref_picture(const ref_step *step, const ref_argument *argument);

/* False if it is not given. */
bool ref_colour(const ref_step *step, int position, double rgba[4]);

/* For each axis, the share of the free room that lies before the image: 0, a half or 1. */
void ref_gravity(const ref_step *step, int position, double share[2]);

/* Puts the image on a canvas of a colour, which may cut it. */
void ref_place(ref_image *image, int32_t width, int32_t height, int32_t left, int32_t top,
               const double rgba[4]);

ref_image ref_image_create(int32_t width, int32_t height, int colours, bool alpha);
ref_image ref_image_like(const ref_image *image, int32_t width, int32_t height);
void ref_image_replace(ref_image *image, ref_image with);

/* Along a paired axis, subsampled chroma is repeated and not interpolated. */
ref_image ref_load(const pxf_image *pixels, const bool paired[2]);

/* Whether both are YUV with chroma in the same places along an axis; whether codes mean the same.
 */
bool ref_same_sampling(const pxf_image *a, const pxf_image *b, int axis);
bool ref_same_coding(const pxf_image *a, const pxf_image *b);

/* A pixel as R, G, B and alpha, whichever of them the image holds. */
void ref_read_rgba(const ref_image *image, int32_t x, int32_t y, ref_real rgba[4]);
void ref_write_rgba(const ref_image *image, int32_t x, int32_t y, const ref_real rgba[4]);
void ref_convert(ref_image *image, int colours, bool alpha);
ref_real ref_luma(const ref_image *image, int32_t x, int32_t y);

/* Weights colour by alpha, and undoes that. */
void ref_premultiply(ref_image *image);
void ref_unpremultiply(ref_image *image);
ref_real ref_over_alpha(ref_real colour, ref_real alpha);

#define REF_EACH_PIXEL(image)                                                                      \
    for (int32_t y = 0; y < (image)->height; y++)                                                  \
        for (int32_t x = 0; x < (image)->width; x++)

#define REF_EACH_COLOUR(image, v)                                                                  \
    REF_EACH_PIXEL (image)                                                                         \
        for (ref_real * (v) = ref_pixel(image, x, y), *end = (v) + (image)->colours; (v) < end;    \
             (v)++)

typedef void ref_filter(ref_image *image, const ref_step *step);

/* clang-format off */
#define REF_FILTERS(X) \
    X(hue) X(white_balance) X(curves) X(vignette) X(colormap) X(to) X(from) X(in_range) \
    X(encode) X(gamut) \
    X(open) X(close) X(adaptive_threshold) X(demosaic) X(text) X(rectangles) X(lines) X(circles) \
    X(fill) X(testcard) X(gamma) X(gray) X(invert) X(clamp) X(exposure) X(brightness) \
    X(contrast) X(saturation) X(levels) X(threshold) X(linear) X(srgb) X(tonemap) X(matrix) \
    X(lut) X(channels) X(flatten) X(expr) X(blur3) X(blur) X(box) X(sharpen) X(convolve) \
    X(sobel) X(median) X(erode) X(dilate) X(bilateral) X(resize) X(thumbnail) X(crop) X(pad) \
    X(flip) X(rotate) X(warp) X(blend) X(stack) X(merge) X(normalize) X(equalize) X(fit) \
    X(random_crop) X(standardize) X(jitter) X(noise) X(erase) \
    X(remap) X(undistort) X(canny) X(distance) X(clahe)
/* clang-format on */

#define REF_DECLARE(name) ref_filter ref_filter_##name;
REF_FILTERS(REF_DECLARE)

ref_real ref_otsu_level(const ref_image *image, const ref_step *step);

#endif
