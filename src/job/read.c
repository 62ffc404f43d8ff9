/* Describing a file, and reading a whole image, from a path or from memory. */
#include "job/read.h"

#include "job/parts.h"

#include <stdio.h>

/* Between two questions to the progress callback. */
enum { CHUNK_BYTES = 16 << 20 };

/* Bands are given on request, since programs that expect a picture read such TIFFs too. An array
 * always keeps its shape. Returns how many are left out. */
static int32_t choose_bands(pxf_job_source *source, const pxf_io_options *settings)
{
    const pxf_file_info *info = pxf_reader_info(source->reader);
    int32_t further = pxf_coding_further_bands(&info->coding);
    if (further == 0 || info->coding.converted || !(settings->bands || info->coding.channel_axis))
        return further;
    pxf_reader_set_form(source->reader, PXF_ROWS_BANDS, false);
    source->image = info->shape;
    return 0;
}

static void summarise(const pxf_job_source *source, pxf_file_summary *summary)
{
    const pxf_file_info *info = pxf_reader_info(source->reader);
    const pxf_metadata *metadata = &info->metadata;
    const pxf_animation *animation = &info->animation;
    pxf_image shape = info->shape;
    /* A survey may have asked for the stored words, which are nobody's business but the writer's.
     */
    if (info->coding.form == PXF_ROWS_WORDS)
        shape = pxf_coding_shape(
            &info->coding,
            pxf_coding_further_bands(&info->coding) ? PXF_ROWS_BANDS : PXF_ROWS_PICTURE, &shape);
    bool turned = source->orientation >= 5;
    *summary = (pxf_file_summary){.kind = PXF_FILE_IMAGE,
                                  .shape = pxf_orientation_shape(source->orientation, shape),
                                  .orientation = source->orientation,
                                  .pages = PXF_MAX(info->pages, 1),
                                  .frames = animation->frames,
                                  .plays = animation->timing.plays,
                                  .duration = pxf_animation_time(animation, animation->frames),
                                  .linear = info->linear,
                                  .profile_bytes = metadata->icc.size,
                                  .exif_bytes = metadata->exif.size,
                                  .xmp_bytes = metadata->xmp.size,
                                  .dpi_x = turned ? metadata->dpi_y : metadata->dpi_x,
                                  .dpi_y = turned ? metadata->dpi_x : metadata->dpi_y};
    snprintf(summary->format, sizeof summary->format, "%s", info->format->name);
}

/* A file's path, or if that is NULL its bytes. */
typedef struct origin {
    const char *path;
    const void *bytes;
    size_t size;
    pxf_needs_query query; /* zeroed if every pixel is wanted */
} origin;

static pxf_status open_origin(pxf_job_source *source, origin from, pxf_file_kind *kind,
                              pxf_error *error)
{
    return from.path ? pxf_source_open(source, from.path, kind, error)
                     : pxf_source_open_memory(source, from.bytes, from.size, kind, error);
}

static pxf_status open_header(pxf_job_source *source, origin from, const pxf_io_options *settings,
                              pxf_file_summary *summary, pxf_error *error)
{
    bool regular;
    if (from.path)
        PXF_TRY(pxf_source_classify_name(from.path, &summary->kind, &regular, error));
    if (summary->kind == PXF_FILE_UNKNOWN)
        PXF_TRY(open_origin(source, from, &summary->kind, error));
    if (summary->kind != PXF_FILE_IMAGE)
        return PXF_OK;
    return pxf_source_start(source, settings, false, error);
}

static pxf_status describe(origin from, const pxf_io_options *options, pxf_file_summary *summary,
                           pxf_error *error)
{
    *summary = (pxf_file_summary){0};
    pxf_io_options settings;
    PXF_TRY(pxf_settings_read(options, &settings, error));
    pxf_job_source source = {0};
    pxf_status status = open_header(&source, from, &settings, summary, error);
    if (status == PXF_OK && source.reader) {
        choose_bands(&source, &settings);
        summarise(&source, summary);
    }
    pxf_source_close(&source);
    return status;
}

pxf_status pxf_file_describe(const char *path, const pxf_io_options *options,
                             pxf_file_summary *summary, pxf_error *error)
{
    if (!path || !summary)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "pxf_file_describe needs a path and a result");
    return describe((origin){.path = path}, options, summary, error);
}

pxf_status pxf_file_survey(const char *path, const pxf_io_options *options,
                           pxf_file_summary *summary, pxf_file_part **parts, int32_t *count,
                           pxf_error *error)
{
    if (!path || !summary || !parts || !count)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "pxf_file_survey needs a path and its results");
    *summary = (pxf_file_summary){0};
    *parts = NULL;
    *count = 0;
    pxf_io_options settings;
    PXF_TRY(pxf_settings_read(options, &settings, error));
    pxf_job_source source = {.all_pages = true};
    pxf_status status = open_header(&source, (origin){.path = path}, &settings, summary, error);
    if (status == PXF_OK && source.reader)
        status = pxf_source_parts(&source, &settings, parts, count, error);
    if (status == PXF_OK && source.reader)
        summarise(&source, summary);
    pxf_source_close(&source);
    return status;
}

pxf_status pxf_bytes_describe(const void *bytes, size_t size, const pxf_io_options *options,
                              pxf_file_summary *summary, pxf_error *error)
{
    if ((!bytes && size) || !summary)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "pxf_bytes_describe needs bytes and a result");
    return describe((origin){.bytes = bytes, .size = size}, options, summary, error);
}

static pxf_status create_pixels(const pxf_job_source *source, pxf_image *image, pxf_error *error)
{
    pxf_status status = pxf_image_create(NULL, PXF_ON_HOST, image, error);
    if (status != PXF_OK)
        pxf_error_prefix(error, "%s", source->name);
    return status;
}

static pxf_status read_rows(pxf_job_source *source, const pxf_io_options *settings,
                            pxf_image *image, pxf_error *error)
{
    uint64_t bytes = pxf_image_bytes(&source->image) * (source->orientation > 1 ? 2 : 1);
    PXF_TRY(pxf_source_hold(source, bytes, "reading the whole image", error));
    *image = source->image;
    PXF_TRY(create_pixels(source, image, error));
    int32_t chunk = (int32_t)(CHUNK_BYTES / image->stride) + 1;
    pxf_progress progress = {.total = image->height};
    while (progress.done < progress.total) {
        int32_t rows = (int32_t)PXF_MIN(chunk, progress.total - progress.done);
        PXF_TRY(pxf_reader_read(source->reader, (char *)image->data + image->stride * progress.done,
                                image->stride, rows, error));
        progress.done += rows;
        if (settings->progress && !settings->progress(settings->user, &progress))
            return pxf_fail(error, PXF_ERROR_CANCELLED, "%s: stopped", source->name);
    }
    return PXF_OK;
}

/* Of packed pixels on the host. */
static pxf_image part_of(const pxf_image *image, pxf_rect rect)
{
    pxf_image part = pxf_image_shape(image);
    const size_t pixel = pxf_image_row_bytes(image) / (size_t)image->width;
    part.data = (uint8_t *)image->data + rect.y * image->stride + (size_t)rect.x * pixel;
    part.stride = image->stride;
    part.width = rect.width;
    part.height = rect.height;
    return part;
}

/* `needed` is of the upright picture. */
static pxf_status turn_upright(const pxf_job_source *source, const pxf_io_options *settings,
                               pxf_rect needed, pxf_image *image, pxf_error *error)
{
    pxf_image upright = pxf_orientation_shape(source->orientation, *image);
    pxf_chain *chain = NULL;
    pxf_status status = create_pixels(source, &upright, error);
    if (status == PXF_OK)
        status = pxf_chain_open_converter(settings->threads, &chain, error);
    if (status == PXF_OK)
        status = pxf_source_add_turn(source, chain, 0, error);
    if (status == PXF_OK && !pxf_rect_empty(needed)) {
        const pxf_image from = part_of(image, pxf_source_stored_rect(source, needed)),
                        to = part_of(&upright, needed);
        status = pxf_chain_run(chain, &from, &to, error);
    }
    pxf_chain_destroy(chain);
    pxf_image_destroy(image);
    *image = upright;
    return status;
}

static pxf_status read_pixels(pxf_job_source *source, const pxf_io_options *settings,
                              pxf_needs_query query, pxf_image *image, pxf_error *error)
{
    pxf_source_mention_pages(source, settings);
    int32_t left = choose_bands(source, settings);
    if (left > 0)
        pxf_log_write(&settings->log, PXF_LOG_NOTICE,
                      "%s: reading it without its %d further band%s%s", source->name, left,
                      left == 1 ? "" : "s",
                      pxf_reader_info(source->reader)->coding.converted
                          ? ""
                          : PXF_ADVICE(settings->option_names, "; {bands} gives them all"));
    const pxf_image upright = pxf_orientation_shape(source->orientation, source->image);
    pxf_rect needed = pxf_image_rect(&upright);
    if (query.ask && pxf_reader_reads_parts(source->reader)) {
        needed = query.ask(query.context, &upright);
        pxf_reader_restrict(source->reader, pxf_source_stored_rect(source, needed));
    }
    PXF_TRY(read_rows(source, settings, image, error));
    return source->orientation > 1 ? turn_upright(source, settings, needed, image, error) : PXF_OK;
}

static pxf_status read_source(pxf_job_source *source, const pxf_io_options *settings,
                              pxf_needs_query query, pxf_image *image, pxf_colour_space **space,
                              pxf_error *error)
{
    *image = (pxf_image){0};
    pxf_status status = read_pixels(source, settings, query, image, error);
    if (status == PXF_OK && space) {
        const pxf_colour_space held = pxf_source_colour_space(source);
        if (!(*space = pxf_colour_space_copy(&held)))
            status = pxf_fail_memory(error, source->name);
    }
    if (status != PXF_OK)
        pxf_image_destroy(image);
    return status;
}

pxf_status pxf_source_read_whole(pxf_job_source *source, const pxf_io_options *settings,
                                 pxf_image *image, pxf_colour_space **space, pxf_error *error)
{
    return read_source(source, settings, (pxf_needs_query){0}, image, space, error);
}

static pxf_status open_image(pxf_job_source *source, origin from, const pxf_io_options *settings,
                             pxf_error *error)
{
    pxf_file_kind kind;
    PXF_TRY(open_origin(source, from, &kind, error));
    if (kind == PXF_FILE_VIDEO)
        return pxf_fail(error, PXF_ERROR_FORMAT, "%s: a video, not an image", source->name);
    return pxf_source_start(source, settings, settings->strip || settings->srgb, error);
}

static pxf_status read_image(origin from, const pxf_io_options *options, pxf_image *image,
                             pxf_file_summary *summary, pxf_colour_space **space, pxf_error *error)
{
    *image = (pxf_image){0};
    pxf_io_options settings;
    PXF_TRY(pxf_settings_read(options, &settings, error));
    pxf_job_source source = {0};
    pxf_status status = open_image(&source, from, &settings, error);
    if (status == PXF_OK)
        status = read_source(&source, &settings, from.query, image, space, error);
    if (status == PXF_OK && summary)
        summarise(&source, summary);
    pxf_source_close(&source);
    return status;
}

pxf_status pxf_image_read(const char *path, const pxf_io_options *options, pxf_image *image,
                          pxf_file_summary *summary, pxf_error *error)
{
    if (!path || !image)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "pxf_image_read needs a path and an image");
    return read_image((origin){.path = path}, options, image, summary, NULL, error);
}

pxf_status pxf_image_read_with_space(const char *path, const pxf_io_options *options,
                                     pxf_image *image, pxf_colour_space **space, pxf_error *error)
{
    return read_image((origin){.path = path}, options, image, NULL, space, error);
}

pxf_status pxf_image_read_part(const char *path, pxf_blob bytes, pxf_needs_query query,
                               const pxf_io_options *options, pxf_image *image, pxf_error *error)
{
    return read_image((origin){path, bytes.data, bytes.size, query}, options, image, NULL, NULL,
                      error);
}

pxf_status pxf_image_decode(const void *bytes, size_t size, const pxf_io_options *options,
                            pxf_image *image, pxf_file_summary *summary, pxf_error *error)
{
    if ((!bytes && size) || !image)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "pxf_image_decode needs bytes and an image");
    return read_image((origin){.bytes = bytes, .size = size}, options, image, summary, NULL, error);
}
