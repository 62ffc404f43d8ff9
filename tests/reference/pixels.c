#include "reference/pixels.h"

#include "reference/step.h"

#include <string.h>

/* Y is (code - black) / luma_span, and U and V are (code - neutral) / chroma_span. */
typedef struct yuv_coding {
    double red, green, blue; /* their shares of Y */
    double black, neutral, luma_span, chroma_span;
    double site[2];
    bool halved[2], paired[2];
} yuv_coding;

static yuv_coding coding_of(const pxf_image *image)
{
    static const double shares[][2] = {
        [PXF_MATRIX_BT601] = {0.299, 0.114},    [PXF_MATRIX_BT709] = {0.2126, 0.0722},
        [PXF_MATRIX_BT2020] = {0.2627, 0.0593}, [PXF_MATRIX_SMPTE240] = {0.212, 0.087},
        [PXF_MATRIX_FCC] = {0.30, 0.11},
    };
    static const double sites[][2] = {
        [PXF_SITE_LEFT] = {0, 0.5}, [PXF_SITE_CENTER] = {0.5, 0.5},  [PXF_SITE_TOP_LEFT] = {0, 0},
        [PXF_SITE_TOP] = {0.5, 0},  [PXF_SITE_BOTTOM_LEFT] = {0, 1}, [PXF_SITE_BOTTOM] = {0.5, 1},
    };
    pxf_yuv_matrix matrix = image->matrix;
    if (matrix == PXF_MATRIX_AUTO)
        matrix = image->height >= 720 ? PXF_MATRIX_BT709 : PXF_MATRIX_BT601;
    double unit = image->type == PXF_U10 ? 4 : 1, top = test_type_max(image->type);
    bool full = image->range == PXF_RANGE_FULL;
    return (yuv_coding){
        .red = shares[matrix][0],
        .green = 1 - shares[matrix][0] - shares[matrix][1],
        .blue = shares[matrix][1],
        .black = full ? 0 : 16 * unit,
        .neutral = 128 * unit,
        .luma_span = full ? top : 219 * unit,
        .chroma_span = full ? top : 224 * unit,
        .site = {sites[image->site][0], sites[image->site][1]},
        .halved = {image->layout != PXF_YUV444P,
                   image->layout == PXF_YUV420P || image->layout == PXF_NV12},
    };
}

bool ref_same_sampling(const pxf_image *a, const pxf_image *b, int axis)
{
    if (!test_is_yuv(a->layout) || !test_is_yuv(b->layout))
        return false;
    yuv_coding of_a = coding_of(a), of_b = coding_of(b);
    return of_a.halved[axis] == of_b.halved[axis] &&
           (!of_a.halved[axis] || of_a.site[axis] == of_b.site[axis]);
}

bool ref_same_coding(const pxf_image *a, const pxf_image *b)
{
    yuv_coding of_a = coding_of(a), of_b = coding_of(b);
    return of_a.red == of_b.red && of_a.luma_span == of_b.luma_span;
}

static int32_t held(int32_t index, int32_t length)
{
    return index < 0 ? 0 : index >= length ? length - 1 : index;
}

/* Where a pixel lies among the chroma samples. */
static double chroma_place(const yuv_coding *coding, int axis, int32_t pixel)
{
    if (!coding->halved[axis])
        return pixel;
    return coding->paired[axis] ? floor(pixel / 2.0) : (pixel - coding->site[axis]) / 2;
}

static double chroma_at(const pxf_image *image, const yuv_coding *coding, int32_t x, int32_t y,
                        int channel)
{
    double u = chroma_place(coding, 0, x), v = chroma_place(coding, 1, y);
    double code = 0;
    for (int32_t j = (int32_t)floor(v); j < v + 1; j++)
        for (int32_t i = (int32_t)floor(u); i < u + 1; i++)
            code += (1 - fabs(u - i)) * (1 - fabs(v - j)) *
                    test_sample(image, held(i, test_channel_width(image, channel)),
                                held(j, test_channel_height(image, channel)), channel);
    return (code - coding->neutral) / coding->chroma_span;
}

static ref_image load_yuv(const pxf_image *pixels, const bool paired[2])
{
    /* Each colour is a sum of terms near 1, however small it is itself. */
    const double noise = 4 * REF_ROUNDING;
    yuv_coding coding = coding_of(pixels);
    memcpy(coding.paired, paired, sizeof coding.paired);
    ref_image image = ref_image_create(pixels->width, pixels->height, 3, false);
    REF_EACH_PIXEL (&image) {
        double luma = (test_sample(pixels, x, y, 0) - coding.black) / coding.luma_span;
        double blue = luma + 2 * (1 - coding.blue) * chroma_at(pixels, &coding, x, y, 1);
        double red = luma + 2 * (1 - coding.red) * chroma_at(pixels, &coding, x, y, 2);
        double green = (luma - coding.red * red - coding.blue * blue) / coding.green;
        ref_write_rgba(&image, x, y,
                       (ref_real[4]){{red, 0, noise}, {green, 0, noise}, {blue, 0, noise}});
    }
    return image;
}

ref_image ref_load(const pxf_image *pixels, const bool paired[2])
{
    if (test_is_yuv(pixels->layout))
        return load_yuv(pixels, paired);
    ref_image image =
        ref_image_create(pixels->width, pixels->height, test_channels(pixels->layout) < 3 ? 1 : 3,
                         test_has_alpha(pixels->layout));
    double top = test_type_max(pixels->type);
    REF_EACH_PIXEL (&image)
        for (int c = 0; c < ref_channels(&image); c++) {
            double value = test_sample(pixels, x, y, c) / top;
            ref_pixel(&image, x, y)[c] = (ref_real){value, 0, REF_ROUNDING * fabs(value)};
        }
    return image;
}

static double chroma_weight(const yuv_coding *coding, int axis, int32_t sample, int32_t pixel)
{
    return coding->halved[axis] ? fmax(0, 1 - fabs(chroma_place(coding, axis, pixel) - sample)) / 2
                                : 1;
}

/* Of R, G and B limited to 0..1, so that a frame shows what the RGB result would. */
static ref_real stored_yuv(const ref_image *image, const pxf_image *output, int32_t x, int32_t y,
                           int channel)
{
    yuv_coding coding = coding_of(output);
    memcpy(coding.paired, image->paired, sizeof coding.paired);
    double shares[3] = {coding.red, coding.green, coding.blue}, span = coding.luma_span;
    if (channel == 0) {
        coding.halved[0] = coding.halved[1] = false;
    } else {
        int own = channel == 1 ? 2 : 0;
        span = -coding.chroma_span / (2 * (1 - shares[own]));
        shares[own] -= 1;
    }
    int wide = coding.halved[0], tall = coding.halved[1];
    ref_sum sum = {0};
    ref_sum_add(&sum, 1, ref_exact(channel ? coding.neutral : coding.black));
    for (int32_t j = (y << tall) - tall; j <= (y << tall) + 2 * tall; j++)
        for (int32_t i = (x << wide) - wide; i <= (x << wide) + 2 * wide; i++) {
            double weight = chroma_weight(&coding, 0, x, i) * chroma_weight(&coding, 1, y, j);
            ref_real rgba[4];
            ref_read_rgba(image, held(i, image->width), held(j, image->height), rgba);
            for (int c = 0; c < 3; c++)
                ref_sum_add(&sum, weight * span * shares[c],
                            image->only_moved ? rgba[c] : ref_clamp(rgba[c]));
        }
    return ref_sum_total(&sum);
}

ref_real ref_stored(const ref_image *image, const pxf_image *output, int32_t x, int32_t y,
                    int channel)
{
    if (test_is_yuv(output->layout))
        return stored_yuv(image, output, x, y, channel);
    ref_real rgba[4];
    ref_read_rgba(image, x, y, rgba);
    ref_real sample = rgba[output->layout == PXF_GRAY_ALPHA && channel == 1 ? 3 : channel];
    double top = test_type_max(output->type);
    return (ref_real){sample.value * top, sample.slack * top, sample.noise * top};
}
