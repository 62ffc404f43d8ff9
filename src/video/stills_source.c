/* Image files as frames: a numbered sequence, or one image. */
#include "base/system.h"
#include "video/pattern.h"
#include "video/source.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct stills_source {
    int64_t *numbers; /* NULL for one image */
    char path[PXF_PATH_BYTES];
    pxf_pool *pool;
    pxf_input *input;
    pxf_reader *reader;
    pxf_image repeated; /* one image, if `info.frames` was raised */
    uint8_t *profile;
    int32_t orientation;
    bool described, told_of_difference;
} stills_source;

static void close_file(stills_source *source)
{
    if (source->reader)
        pxf_reader_close(source->reader);
    if (source->input)
        pxf_input_close(source->input);
    source->reader = NULL;
    source->input = NULL;
}

/* The first file speaks for the sequence. */
static pxf_status describe(pxf_video *video, const pxf_file_info *file, pxf_error *error)
{
    stills_source *source = video->state;
    const pxf_metadata *metadata = &file->metadata;
    int32_t orientation = source->orientation = metadata->orientation;
    source->described = true;
    video->info.rotation = pxf_orientation_degrees(orientation);
    video->info.mirrored = pxf_orientation_mirrored(orientation);
    video->linear = file->linear;
    snprintf(video->info.container, sizeof video->info.container, "%s",
             source->numbers ? "sequence" : "image");
    snprintf(video->info.codec, sizeof video->info.codec, "%s", file->format->name);
    video->metadata = (pxf_metadata){
        .dpi_x = metadata->dpi_x, .dpi_y = metadata->dpi_y, .orientation = orientation};
    if (!metadata->icc.size)
        return PXF_OK;
    source->profile = malloc(metadata->icc.size);
    if (!source->profile)
        return pxf_fail_memory(error, "a colour profile");
    memcpy(source->profile, metadata->icc.data, metadata->icc.size);
    video->metadata.icc = (pxf_blob){source->profile, metadata->icc.size};
    return PXF_OK;
}

static void compare_with_first(pxf_video *video, const pxf_file_info *file)
{
    stills_source *source = video->state;
    pxf_blob first = video->metadata.icc, own = file->metadata.icc;
    bool same = PXF_MAX(file->metadata.orientation, 1) == PXF_MAX(source->orientation, 1) &&
                file->linear == video->linear && own.size == first.size &&
                (!own.size || memcmp(own.data, first.data, own.size) == 0);
    if (same || source->told_of_difference)
        return;
    source->told_of_difference = true;
    pxf_log_write(&video->options.log, PXF_LOG_NOTICE,
                  "%s: its orientation or colour space is not the first frame's, which is used",
                  source->path);
}

static pxf_status next(pxf_video *video, bool *ended, pxf_error *error)
{
    stills_source *source = video->state;
    int64_t index = video->frame.index + 1;
    *ended = index >= video->info.frames;
    if (*ended)
        return PXF_OK;
    pxf_frames_stamp(video, index);
    if (!source->numbers && source->described)
        return PXF_OK;
    close_file(source);
    if (source->numbers) {
        PXF_TRY(pxf_pattern_name(video->path, source->numbers[index], source->path, error));
        PXF_TRY(pxf_input_open(source->path, &source->input, error));
    }
    pxf_reader_options options = {.max_pixels = video->options.max_pixels,
                                  .to_srgb = !video->keep_profile,
                                  .pool = source->pool,
                                  .log = source->described ? NULL : &video->options.log};
    PXF_TRY(pxf_reader_open(source->numbers ? source->input : video->input, &options,
                            &source->reader, error));
    const pxf_file_info *file = pxf_reader_info(source->reader);
    video->frame.image = pxf_image_shape(&file->shape);
    if (!source->described)
        return describe(video, file, error);
    compare_with_first(video, file);
    return PXF_OK;
}

static pxf_status fetch(pxf_video *video, const pxf_image *into, pxf_error *error)
{
    stills_source *source = video->state;
    pxf_image *kept = &source->repeated;
    if (source->numbers || video->info.frames == 1)
        return pxf_reader_read(source->reader, into->data, into->stride, into->height, error);
    if (!kept->data) {
        PXF_TRY(pxf_frame_reserve(NULL, into, kept, error));
        PXF_TRY(pxf_reader_read(source->reader, kept->data, kept->stride, kept->height, error));
    }
    return pxf_image_copy(kept, into, error);
}

static pxf_status seek(pxf_video *video, double seconds, pxf_error *error)
{
    (void)error;
    video->frame.index = pxf_frames_index_at(video, seconds) - 1;
    return PXF_OK;
}

static void close_source(pxf_video *video)
{
    stills_source *source = video->state;
    close_file(source);
    if (source->pool)
        pxf_pool_destroy(source->pool);
    pxf_image_destroy(&source->repeated);
    free(source->numbers);
    free(source->profile);
    free(source);
}

pxf_status pxf_stills_source_open(pxf_video *video, pxf_error *error)
{
    static const pxf_frames_ops ops = {next, fetch, seek, close_source};
    stills_source *source = calloc(1, sizeof *source);
    if (!source)
        return pxf_fail_memory(error, "a sequence");
    video->state = source;
    video->ops = &ops;
    source->pool = pxf_pool_create(video->options.threads);
    if (!source->pool)
        return pxf_fail_memory(error, "threads");
    video->info.frames = 1;
    if (video->info.kind != PXF_VIDEO_SEQUENCE)
        return PXF_OK;

    PXF_TRY(pxf_pattern_scan(video->path, &source->numbers, &video->info.frames, error));
    video->numbers = source->numbers;
    video->info.seekable = true;
    for (int64_t i = 1; i < video->info.frames; i++)
        if (source->numbers[i] != source->numbers[i - 1] + 1) {
            pxf_log_write(&video->options.log, PXF_LOG_NOTICE,
                          "%s: number %lld is missing; the files that exist are used in order",
                          video->name, (long long)source->numbers[i - 1] + 1);
            break;
        }
    return PXF_OK;
}
