#include "video/ffmpeg/verbatim.h"

#include "video/ffmpeg/pixels.h"

#include <libavutil/imgutils.h>
#include <string.h>

static bool has_plain_codes(const AVPixFmtDescriptor *about)
{
    return about->nb_components > 0 && about->comp[0].depth <= 16 &&
           !(about->flags &
             (AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_BITSTREAM | AV_PIX_FMT_FLAG_BAYER |
              AV_PIX_FMT_FLAG_FLOAT | AV_PIX_FMT_FLAG_HWACCEL)) &&
           strncmp(about->name, "xyz", strlen("xyz")) != 0 &&
           strcmp(about->name, "uyyvyy411") != 0; /* which its descriptor cannot describe */
}

bool pxf_av_format_holds(enum AVPixelFormat holder, enum AVPixelFormat format)
{
    const AVPixFmtDescriptor *to = av_pix_fmt_desc_get(holder), *from = av_pix_fmt_desc_get(format);
    if (!to || !from || !has_plain_codes(to) || !has_plain_codes(from) ||
        to->nb_components != from->nb_components ||
        (to->flags ^ from->flags) & AV_PIX_FMT_FLAG_RGB ||
        to->log2_chroma_w != from->log2_chroma_w || to->log2_chroma_h != from->log2_chroma_h ||
        (pxf_av_format_is_jpeg(holder) && holder != format))
        return false;
    for (int c = 0; c < from->nb_components; c++)
        if (to->comp[c].depth < from->comp[c].depth)
            return false;
    return true;
}

bool pxf_verbatim_possible(const pxf_frame_writer *writer, const AVFrame *frame)
{
    const AVPixFmtDescriptor *about = av_pix_fmt_desc_get(frame->format);
    const pxf_remap *moves = &writer->moves;
    const int shift[2] = {about->log2_chroma_w, about->log2_chroma_h};
    const int32_t size[2] = {writer->shape.width, writer->shape.height};
    bool fields = shift[1] && pxf_av_frame_fields(frame) != PXF_PROGRESSIVE;
    if (!writer->only_moves || (moves->transpose && (fields || shift[0] != shift[1])))
        return false;
    for (int axis = 0; axis < 2; axis++) {
        int unit = 1 << (shift[axis] + (axis && fields));
        int32_t length = size[moves->transpose ? !axis : axis];
        bool reversed = moves->step[axis] < 0;
        if ((moves->offset[axis] - (reversed ? length - 1 : 0)) % unit ||
            (reversed && axis && fields && length % unit))
            return false;
    }
    return true;
}

/* One component of a frame, with its size and how that differs from the frame's. */
typedef struct component {
    const AVPixFmtDescriptor *about;
    int index, shift[2], size[2];
} component;

static component component_of(const AVFrame *frame, int index)
{
    const AVPixFmtDescriptor *about = av_pix_fmt_desc_get(frame->format);
    bool chroma = about->nb_components > 2 && (index == 1 || index == 2);
    int across = chroma ? about->log2_chroma_w : 0, down = chroma ? about->log2_chroma_h : 0;
    return (component){about,
                       index,
                       {across, down},
                       {AV_CEIL_RSHIFT(frame->width, across), AV_CEIL_RSHIFT(frame->height, down)}};
}

/* Luma and chroma gain zeros below, as video defines it. Other codes keep their full scale. */
static void deepen(uint16_t *codes, int count, const component *from, const component *to,
                   bool limited)
{
    int had = from->about->comp[from->index].depth, has = to->about->comp[to->index].depth;
    bool alpha =
        from->about->flags & AV_PIX_FMT_FLAG_ALPHA && from->index == from->about->nb_components - 1;
    bool colour = from->about->nb_components > 2 && !(from->about->flags & AV_PIX_FMT_FLAG_RGB);
    bool shifts = !alpha && (colour || limited);
    for (int i = 0; has > had && i < count; i++) {
        unsigned code = (unsigned)codes[i] << (has - had);
        for (int filled = had; !shifts && filled < has; filled *= 2)
            code |= code >> filled;
        codes[i] = (uint16_t)code;
    }
}

/* `codes` has room for the whole of the source's component, and one row of the result. */
static void move_component(const pxf_frame_writer *writer, const AVFrame *source, AVFrame *result,
                           int index, uint16_t *codes)
{
    const component from = component_of(source, index), to = component_of(result, index);
    const pxf_remap *moves = &writer->moves;
    const ptrdiff_t width = from.size[0];
    for (int y = 0; y < from.size[1]; y++)
        av_read_image_line2(codes + y * width, (const uint8_t **)source->data, source->linesize,
                            from.about, 0, y, index, from.size[0], 0, sizeof *codes);
    const uint16_t *corner =
        codes + (moves->offset[0] >> from.shift[0]) + (moves->offset[1] >> from.shift[1]) * width;
    const ptrdiff_t steps[2] = {moves->step[0], moves->step[1] * width};
    const int last_x = AV_CEIL_RSHIFT(writer->shape.width, to.shift[0]) - 1;
    const int last_y = AV_CEIL_RSHIFT(writer->shape.height, to.shift[1]) - 1;
    uint16_t *row = codes + from.size[1] * width;
    for (int y = 0; y < to.size[1]; y++) {
        const uint16_t *start = corner + PXF_MIN(y, last_y) * steps[!moves->transpose];
        for (int x = 0; x < to.size[0]; x++)
            row[x] = start[PXF_MIN(x, last_x) * steps[moves->transpose]];
        deepen(row, to.size[0], &from, &to, source->color_range == AVCOL_RANGE_MPEG);
        av_write_image_line2(row, result->data, result->linesize, to.about, 0, y, index, to.size[0],
                             sizeof *row);
    }
}

int pxf_verbatim_move(const pxf_frame_writer *writer, const AVFrame *from, AVFrame *to)
{
    const pxf_remap *moves = &writer->moves;
    if (from->format == to->format && from->width == to->width && from->height == to->height &&
        from->width == writer->shape.width && from->height == writer->shape.height &&
        !moves->transpose && moves->step[0] > 0 && moves->step[1] > 0)
        return av_frame_copy(to, from);
    uint16_t *codes = av_malloc_array(
        (size_t)from->width * (size_t)from->height + (size_t)to->width, sizeof *codes);
    if (!codes)
        return AVERROR(ENOMEM);
    memset(to->buf[0]->data, 0, to->buf[0]->size); /* writing a line only sets bits */
    for (int c = 0; c < av_pix_fmt_desc_get(from->format)->nb_components; c++)
        move_component(writer, from, to, c, codes);
    av_free(codes);
    return 0;
}
