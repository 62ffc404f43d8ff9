#include "video/ffmpeg/pixels.h"

#include <libavutil/imgutils.h>
#include <libswscale/swscale.h>
#include <stdlib.h>
#include <string.h>

static const struct direct {
    enum AVPixelFormat format;
    pxf_layout layout;
    pxf_type type;
} directs[] = {
    {AV_PIX_FMT_YUV420P, PXF_YUV420P, PXF_U8},    {AV_PIX_FMT_YUV422P, PXF_YUV422P, PXF_U8},
    {AV_PIX_FMT_YUV444P, PXF_YUV444P, PXF_U8},    {AV_PIX_FMT_YUVJ420P, PXF_YUV420P, PXF_U8},
    {AV_PIX_FMT_YUVJ422P, PXF_YUV422P, PXF_U8},   {AV_PIX_FMT_YUVJ444P, PXF_YUV444P, PXF_U8},
    {AV_PIX_FMT_YUV420P10, PXF_YUV420P, PXF_U10}, {AV_PIX_FMT_YUV422P10, PXF_YUV422P, PXF_U10},
    {AV_PIX_FMT_YUV444P10, PXF_YUV444P, PXF_U10}, {AV_PIX_FMT_NV12, PXF_NV12, PXF_U8},
    {AV_PIX_FMT_YUYV422, PXF_YUYV, PXF_U8},       {AV_PIX_FMT_RGB24, PXF_RGB, PXF_U8},
    {AV_PIX_FMT_BGR24, PXF_BGR, PXF_U8},          {AV_PIX_FMT_RGBA, PXF_RGBA, PXF_U8},
    {AV_PIX_FMT_BGRA, PXF_BGRA, PXF_U8},          {AV_PIX_FMT_RGB0, PXF_RGBX, PXF_U8},
    {AV_PIX_FMT_BGR0, PXF_BGRX, PXF_U8},          {AV_PIX_FMT_RGB48, PXF_RGB, PXF_U16},
    {AV_PIX_FMT_RGBA64, PXF_RGBA, PXF_U16},       {AV_PIX_FMT_GRAY8, PXF_GRAY, PXF_U8},
    {AV_PIX_FMT_GRAY16, PXF_GRAY, PXF_U16},       {AV_PIX_FMT_YA8, PXF_GRAY_ALPHA, PXF_U8},
};

static const enum AVColorSpace matrices[] = {
    [PXF_MATRIX_AUTO] = AVCOL_SPC_UNSPECIFIED,   [PXF_MATRIX_BT601] = AVCOL_SPC_SMPTE170M,
    [PXF_MATRIX_BT709] = AVCOL_SPC_BT709,        [PXF_MATRIX_BT2020] = AVCOL_SPC_BT2020_NCL,
    [PXF_MATRIX_SMPTE240] = AVCOL_SPC_SMPTE240M, [PXF_MATRIX_FCC] = AVCOL_SPC_FCC,
};

enum AVColorSpace pxf_av_matrix(pxf_yuv_matrix matrix)
{
    return matrices[matrix];
}

static pxf_yuv_matrix matrix_from(enum AVColorSpace space)
{
    if (space == AVCOL_SPC_BT470BG)
        return PXF_MATRIX_BT601;
    if (space == AVCOL_SPC_BT2020_CL)
        return PXF_MATRIX_BT2020;
    for (size_t i = 0; i < PXF_COUNT(matrices); i++)
        if (matrices[i] == space)
            return (pxf_yuv_matrix)i;
    return PXF_MATRIX_AUTO;
}

/* Both enumerations are in the order of ITU-T H.273. */
enum AVChromaLocation pxf_av_site(pxf_chroma_site site)
{
    return (enum AVChromaLocation)(AVCHROMA_LOC_LEFT + site);
}

static pxf_chroma_site site_from(enum AVChromaLocation location)
{
    bool known = location >= AVCHROMA_LOC_LEFT && location <= AVCHROMA_LOC_BOTTOM;
    return known ? (pxf_chroma_site)(location - AVCHROMA_LOC_LEFT) : PXF_SITE_LEFT;
}

static const struct direct *direct_of(int format)
{
    for (size_t i = 0; i < PXF_COUNT(directs); i++)
        if (directs[i].format == format)
            return &directs[i];
    return NULL;
}

enum AVPixelFormat pxf_av_format_of(const pxf_image *shape)
{
    for (size_t i = 0; i < PXF_COUNT(directs); i++)
        if (directs[i].layout == shape->layout && directs[i].type == shape->type)
            return directs[i].format;
    const pxf_layout_info *layout = pxf_layout_describe(shape->layout);
    return layout->alpha          ? AV_PIX_FMT_RGBA64
           : layout->colours == 1 ? AV_PIX_FMT_GRAY16
                                  : AV_PIX_FMT_RGB48;
}

bool pxf_av_format_is_yuv(enum AVPixelFormat format)
{
    const AVPixFmtDescriptor *about = av_pix_fmt_desc_get(format);
    return about->nb_components >= 3 && !(about->flags & AV_PIX_FMT_FLAG_RGB) &&
           strncmp(about->name, "xyz", strlen("xyz")) != 0;
}

bool pxf_av_format_is_jpeg(enum AVPixelFormat format)
{
    return strncmp(av_get_pix_fmt_name(format), "yuvj", strlen("yuvj")) == 0;
}

static bool is_full_range(const AVFrame *frame)
{
    return frame->color_range == AVCOL_RANGE_JPEG || pxf_av_format_is_jpeg(frame->format);
}

/* Monochrome video in limited range is YUV without its chroma. */
static bool is_luma_only(const AVFrame *frame)
{
    return frame->color_range == AVCOL_RANGE_MPEG &&
           (frame->format == AV_PIX_FMT_GRAY8 || frame->format == AV_PIX_FMT_GRAY10);
}

pxf_frame_format pxf_av_stored_format(enum AVPixelFormat format, enum AVCodecID codec)
{
    const AVPixFmtDescriptor *about = av_pix_fmt_desc_get(format);
    const AVCodecDescriptor *kind = avcodec_descriptor_get(codec);
    return (pxf_frame_format){
        .depth = about->comp[0].depth,
        .shift = {about->log2_chroma_w, about->log2_chroma_h},
        .yuv = pxf_av_format_is_yuv(format),
        .lossless = kind && (kind->props & (AV_CODEC_PROP_LOSSLESS | AV_CODEC_PROP_LOSSY)) ==
                                AV_CODEC_PROP_LOSSLESS};
}

bool pxf_av_matrix_is_foreign(const AVFrame *frame)
{
    return pxf_av_format_is_yuv(frame->format) && frame->colorspace > AVCOL_SPC_SMPTE240M &&
           frame->colorspace != AVCOL_SPC_BT2020_NCL;
}

bool pxf_av_shape_is_exact(const AVFrame *frame)
{
    return direct_of(frame->format) && !is_luma_only(frame) && !pxf_av_matrix_is_foreign(frame);
}

static struct direct nearest_direct(const AVFrame *frame)
{
    const AVPixFmtDescriptor *about = av_pix_fmt_desc_get(frame->format);
    int depth = about->comp[0].depth;
    bool alpha = about->flags & AV_PIX_FMT_FLAG_ALPHA;
    pxf_type yuv_type = depth > 8 ? PXF_U10 : PXF_U8, type = depth > 8 ? PXF_U16 : PXF_U8;
    if (is_luma_only(frame))
        return (struct direct){.layout = PXF_YUV420P, .type = yuv_type};
    if (direct_of(frame->format))
        return *direct_of(frame->format);
    if (pxf_av_format_is_yuv(frame->format) && !alpha && depth <= 10)
        return (struct direct){.layout = !about->log2_chroma_w  ? PXF_YUV444P
                                         : about->log2_chroma_h ? PXF_YUV420P
                                                                : PXF_YUV422P,
                               .type = yuv_type};
    return (struct direct){.layout = alpha                       ? PXF_RGBA
                                     : about->nb_components == 1 ? PXF_GRAY
                                                                 : PXF_RGB,
                           .type = type};
}

pxf_image pxf_av_shape_of(const AVFrame *frame)
{
    struct direct nearest = nearest_direct(frame);
    pxf_image shape = {.width = frame->width,
                       .height = frame->height,
                       .type = nearest.type,
                       .layout = nearest.layout,
                       .matrix = matrix_from(frame->colorspace),
                       .range = is_full_range(frame) ? PXF_RANGE_FULL : PXF_RANGE_LIMITED,
                       .site = site_from(frame->chroma_location)};
    return pxf_image_shape(&shape);
}

/* --- Copies and conversions --- */

typedef struct planes {
    uint8_t *data[4];
    int stride[4];
} planes;

static planes planes_of(const pxf_image *image)
{
    planes result = {0};
    for (int32_t plane = 0; plane < pxf_planes_describe(image)->count; plane++) {
        result.data[plane] = pxf_image_plane(image, plane);
        result.stride[plane] = (int)pxf_image_stride(image, plane);
    }
    return result;
}

static void copy_planes(const pxf_image *shape, int32_t count, uint8_t *const *from,
                        const int *from_stride, uint8_t *const *to, const int *to_stride)
{
    for (int32_t plane = 0; plane < count; plane++)
        av_image_copy_plane(to[plane], to_stride[plane], from[plane], from_stride[plane],
                            (int)pxf_plane_row_bytes(shape, plane, shape->width),
                            pxf_plane_rows(shape, plane, shape->height));
}

void pxf_av_converter_free(pxf_av_converter *converter)
{
    sws_freeContext(converter->context);
    av_frame_free(&converter->aligned);
    free(converter->indexer);
    *converter = (pxf_av_converter){0};
}

static int range_for_swscale(enum AVPixelFormat format, const AVFrame *frame)
{
    if (pxf_av_format_is_yuv(format))
        return is_full_range(frame);
    return (int)format != frame->format || av_pix_fmt_desc_get(format)->nb_components > 2 ||
           frame->color_range != AVCOL_RANGE_MPEG;
}

/* libswscale reads and writes past the ends of rows, so our side of it is `aligned`. */
static int prepare(pxf_av_converter *converter, const AVFrame *frame, const pxf_image *image,
                   bool to_image)
{
    enum AVPixelFormat ours = pxf_av_format_of(image);
    pxf_image tags = {.height = frame->height, .matrix = matrix_from(frame->colorspace)};
    int key[] = {
        frame->format,          ours, image->width, image->height, (int)pxf_image_matrix(&tags),
        (int)frame->color_range};
    if (converter->aligned && memcmp(key, converter->key, sizeof key) == 0)
        return 0;
    pxf_av_converter_free(converter);
    enum AVPixelFormat from = to_image ? frame->format : ours, to = to_image ? ours : frame->format;
    /* Only without full chroma does it dither down to a few bits. */
    bool coarse = av_pix_fmt_desc_get(to)->comp[0].depth < 8;
    converter->context = sws_getContext(
        image->width, image->height, from, image->width, image->height, to,
        SWS_BILINEAR | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INP | (coarse ? 0 : SWS_FULL_CHR_H_INT),
        NULL, NULL, NULL);
    if (!converter->context)
        return AVERROR(ENOSYS);
    enum { UNITY = 1 << 16 };
    const int *coefficients = sws_getCoefficients(pxf_av_matrix(pxf_image_matrix(&tags)));
    sws_setColorspaceDetails(converter->context, coefficients, range_for_swscale(from, frame),
                             coefficients, range_for_swscale(to, frame), 0, UNITY, UNITY);
    AVFrame *aligned = av_frame_alloc();
    if (!aligned)
        return AVERROR(ENOMEM);
    aligned->format = ours;
    aligned->width = image->width;
    aligned->height = image->height;
    int code = av_frame_get_buffer(aligned, 0);
    if (code < 0)
        av_frame_free(&aligned);
    converter->aligned = aligned;
    memcpy(converter->key, key, sizeof key);
    return code;
}

static int convert(const pxf_av_converter *converter, const AVFrame *from, const AVFrame *to)
{
    return sws_scale(converter->context, (const uint8_t *const *)from->data, from->linesize, 0,
                     converter->aligned->height, to->data, to->linesize);
}

int pxf_av_to_image(pxf_av_converter *converter, const AVFrame *frame, const pxf_image *image)
{
    int32_t count = pxf_planes_describe(image)->count;
    if (is_luma_only(frame)) {
        count = 1;
        pxf_clear_chroma(image);
    } else if (!direct_of(frame->format)) {
        PXF_AV_TRY(prepare(converter, frame, image, true));
        PXF_AV_TRY(convert(converter, frame, converter->aligned));
        frame = converter->aligned;
    }
    planes to = planes_of(image);
    copy_planes(image, count, frame->data, frame->linesize, to.data, to.stride);
    return 0;
}

static void repeat_edges(const AVFrame *frame, int width, int height)
{
    const AVPixFmtDescriptor *about = av_pix_fmt_desc_get(frame->format);
    int steps[4];
    av_image_fill_max_pixsteps(steps, NULL, about);
    for (int plane = 0; plane < av_pix_fmt_count_planes(frame->format); plane++) {
        int shift = plane == 1 || plane == 2 ? about->log2_chroma_h : 0;
        int filled = av_image_get_linesize(frame->format, width, plane);
        int bytes = av_image_get_linesize(frame->format, frame->width, plane);
        for (int y = 0; y < AV_CEIL_RSHIFT(frame->height, shift); y++) {
            uint8_t *row = frame->data[plane] + (ptrdiff_t)y * frame->linesize[plane];
            if (y >= AV_CEIL_RSHIFT(height, shift))
                memcpy(row, row - frame->linesize[plane], (size_t)bytes);
            else if (filled >= steps[plane])
                for (int x = filled; x < bytes; x++)
                    row[x] = row[x - steps[plane]];
        }
    }
}

int pxf_av_from_image(pxf_av_converter *converter, const pxf_image *image, AVFrame *frame)
{
    if (frame->format == AV_PIX_FMT_PAL8)
        return pxf_av_index(&converter->indexer, image, frame);
    bool direct = direct_of(frame->format) != NULL;
    if (!direct)
        PXF_AV_TRY(prepare(converter, frame, image, false));
    const AVFrame *first = direct ? frame : converter->aligned;
    planes from = planes_of(image);
    copy_planes(image, pxf_planes_describe(image)->count, from.data, from.stride, first->data,
                first->linesize);
    if (!direct)
        PXF_AV_TRY(convert(converter, first, frame));
    if (frame->width > image->width || frame->height > image->height)
        repeat_edges(frame, image->width, image->height);
    return 0;
}
