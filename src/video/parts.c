#include "video/parts.h"

#include "video/sink.h"

#include <math.h>
#include <stdio.h>

bool pxf_colours_are_ordinary(int32_t primaries, int32_t transfer)
{
    enum { BT709 = 1, BT601 = 6, SRGB = 13 };
    return primaries <= PXF_UNTAGGED && (transfer == BT709 || transfer == PXF_UNTAGGED ||
                                         transfer == BT601 || transfer == SRGB || transfer == 0);
}

/* Whether each row of the result is one row of the source. If so, `swapped` tells whether the even
 * rows were the odd ones. */
static bool keeps_rows(const pxf_change *change, bool *swapped)
{
    *swapped = false;
    if (!change->mapped) /* by a user's kernel, which most likely leaves rows where they are */
        return !change->gathers && change->from[1] == change->to[1] &&
               !(change->kinds & PXF_CHANGE_AXES);
    const double *y = change->matrix.at[1], *w = change->matrix.at[2];
    if (y[0] != 0 || fabs(y[1]) != 1 || y[2] != floor(y[2]) || w[0] != 0 || w[1] != 0 || w[2] != 1)
        return false;
    *swapped = fmod(floor(y[1] * 0.5 + y[2]), 2) != 0;
    return true;
}

static bool fields_survive(pxf_part *part, const pxf_change *change, pxf_arena *arena)
{
    (void)part, (void)arena;
    bool swapped;
    return keeps_rows(change, &swapped);
}

void pxf_frames_list_picture(pxf_video *video)
{
    const pxf_video_info *info = &video->info;
    if (!pxf_cicp_known(video->metadata.cicp) &&
        !pxf_colours_are_ordinary(info->primaries, info->transfer)) {
        video->metadata.cicp = (pxf_cicp){(uint8_t)info->primaries, (uint8_t)info->transfer};
        pxf_frames_list(video, (pxf_part){.kind = PXF_PART_CICP}, "the colour tags");
    }
    char name[64];
    snprintf(name, sizeof name, "the pixel aspect %d:%d", info->aspect.numerator,
             info->aspect.denominator);
    if (pxf_frames_are_anamorphic(video))
        pxf_frames_list(video, (pxf_part){.kind = PXF_PART_TAG, .home = PXF_HOME_ASPECT}, name);
    if (video->fields != PXF_PROGRESSIVE)
        pxf_frames_list(video,
                        (pxf_part){.kind = PXF_PART_TAG,
                                   .home = PXF_HOME_FIELDS,
                                   .false_by = PXF_CHANGE_GEOMETRY,
                                   .update = fields_survive},
                        "the field order");
}

static pxf_fields fields_after(pxf_fields fields, const pxf_change *change)
{
    bool swapped;
    if (fields == PXF_PROGRESSIVE || !keeps_rows(change, &swapped))
        return PXF_PROGRESSIVE;
    return (fields == PXF_TOP_FIRST) != swapped ? PXF_TOP_FIRST : PXF_BOTTOM_FIRST;
}

void pxf_writer_inherit(pxf_frame_writer *writer)
{
    const pxf_video *source = writer->options.source;
    pxf_writer_options *encoding = &writer->encoding;
    writer->aspect = (pxf_ratio){1, 1};
    const pxf_recoding *recoding = &encoding->change.recoding;
    writer->primaries =
        pxf_recoding_primaries(recoding, source ? source->info.primaries : PXF_UNTAGGED);
    writer->transfer =
        pxf_recoding_transfer(recoding, source ? source->info.transfer : PXF_UNTAGGED);
    if (!source)
        return;
    pxf_ratio aspect = source->info.aspect;
    if (pxf_ratio_known(aspect) && !writer->squared)
        writer->aspect = pxf_writer_turns_pixels(writer)
                             ? (pxf_ratio){aspect.denominator, aspect.numerator}
                             : aspect;
    writer->fields = fields_after(source->fields, &encoding->change);
    writer->metadata = source->metadata;
    encoding->metadata = &writer->metadata;
    writer->inventory = pxf_inventory_inherit(&source->metadata.inventory, &encoding->change,
                                              encoding->strip, &writer->arena);
    pxf_part *shape = pxf_inventory_next(&writer->inventory, PXF_HOME_ASPECT, NULL);
    if (shape && writer->squared)
        shape->fate = PXF_PART_WAIVED;
    /* A decoded video is not converted to sRGB as a stripped image is, so a still from it needs
     * its colour tags. No image format takes the rest. */
    if (writer->stills && source->stored.depth)
        encoding->strip = false;
}

void pxf_writer_advise(const pxf_frame_writer *writer)
{
    const pxf_video *source = writer->options.source;
    const pxf_change *change = &writer->encoding.change;
    const pxf_log *log = &writer->options.log;
    if (!source)
        return;
    const bool pq = source->info.transfer == PXF_H273_PQ;
    if (pxf_transfer_is_hdr(source->info.transfer) && change->kinds & PXF_CHANGE_VALUES &&
        !pxf_transfer_is_hdr(change->recoding.transfer[0]))
        pxf_log_write(log, PXF_LOG_NOTICE,
                      "%s: this is HDR (%s) video, and filters work on its stored values; "
                      "linear(%s)%s",
                      source->name, pq ? "PQ" : "HLG", pq ? "pq" : "hlg",
                      change->recoding.tone_maps
                          ? " | gamut(bt2020, bt709) | tonemap(bt2390) | encode(bt1886) makes SDR"
                          : " gives its light");
    const bool mixes = change->mixes_rows || writer->fields == PXF_PROGRESSIVE;
    if (source->fields != PXF_PROGRESSIVE && (mixes || writer->stills))
        pxf_log_write(
            log, PXF_LOG_NOTICE, "%s: it is interlaced, and %s mixes its two fields%s",
            source->name, mixes ? "the chain" : "an image",
            PXF_ADVICE(writer->options.option_names, "; {deinterlace} makes whole frames first"));
}

static void list_precision(pxf_frame_writer *writer, const pxf_image *wanted)
{
    const pxf_video *source = writer->options.source;
    const pxf_part precision = {.kind = PXF_PART_PRECISION};
    pxf_frame_format had = source && source->stored.depth ? source->stored
                           : source                       ? pxf_frame_format_of(&source->info.shape)
                                                          : pxf_frame_format_of(wanted);
    const pxf_frame_format *has = &writer->stored;
    if (has->depth < had.depth && !(writer->depth_asked && wanted->type == PXF_U8))
        pxf_inventory_add(&writer->inventory, &writer->arena, precision, "the bits beyond %d%s",
                          has->depth,
                          writer->deeper_if_asked
                              ? PXF_ADVICE(writer->options.option_names, " ({depth=16} keeps more)")
                              : "");
    /* Pictures in RGB and cameras' frames have no chroma sampling that anybody chose. */
    bool chosen = had.yuv && !(source && source->info.kind == PXF_VIDEO_CAMERA);
    if (chosen && !writer->encoding.subsampling &&
        (has->shift[0] > had.shift[0] || has->shift[1] > had.shift[1]))
        pxf_inventory_add(&writer->inventory, &writer->arena, precision,
                          "the full resolution of its chroma");
}

void pxf_writer_list_samples(pxf_frame_writer *writer, const pxf_image *wanted)
{
    if (!writer->stored.depth)
        writer->stored = pxf_frame_format_of(&writer->shape);
    if (pxf_layout_describe(wanted->layout)->alpha &&
        !pxf_layout_describe(writer->shape.layout)->alpha)
        pxf_inventory_add(&writer->inventory, &writer->arena, (pxf_part){.kind = PXF_PART_BAND},
                          "alpha (frames are laid over white)");
    list_precision(writer, wanted);
}

void pxf_frame_writer_adopt(pxf_frame_writer *writer, const pxf_writer *file)
{
    const pxf_inventory *told = pxf_writer_inventory(file);
    for (int32_t i = 0; i < told->count; i++) {
        const pxf_part *part = &told->parts[i];
        if (i >= told->inherited)
            pxf_inventory_add(&writer->inventory, &writer->arena,
                              (pxf_part){.kind = part->kind, .fate = part->fate}, "%s", part->name);
        else if (i < writer->inventory.inherited &&
                 writer->inventory.parts[i].fate != PXF_PART_WAIVED)
            writer->inventory.parts[i].fate = part->fate;
    }
}
