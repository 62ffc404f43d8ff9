/* Image files as frames: a numbered sequence, an animation, or one image. */
#include "base/system.h"
#include "video/pattern.h"
#include "video/source.h"
#include "video/timeline.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct image_file {
    char path[PXF_PATH_BYTES];
    pxf_input *input; /* NULL for the video's own */
    pxf_budget budget;
    pxf_reader *reader;
} image_file;

typedef struct stills_source {
    int64_t *numbers; /* NULL for one file */
    pxf_pool *pool;
    image_file first, later; /* the first stays open, as it speaks for a sequence */
    pxf_reader *reader;      /* of the frame that is described */
    pxf_arena arena;
    pxf_image repeated; /* one image, if `info.frames` was raised */
    bool cover_given, told_of_difference;
} stills_source;

static void close_file(image_file *file)
{
    pxf_reader_close(file->reader);
    pxf_input_close(file->input);
    file->reader = NULL;
    file->input = NULL;
}

static pxf_status open_file(const pxf_video *video, int64_t index, image_file *file,
                            pxf_error *error)
{
    stills_source *source = video->state;
    close_file(file);
    if (source->numbers) {
        PXF_TRY(pxf_pattern_name(video->path, source->numbers[index], file->path, error));
        PXF_TRY(pxf_input_open(file->path, &file->input, error));
    }
    file->budget =
        (pxf_budget){.limit = video->max_memory, .option_names = video->options.option_names};
    pxf_reader_options options = {.max_pixels = video->options.max_pixels,
                                  .budget = &file->budget,
                                  .to_srgb = !video->destination,
                                  .destination = video->destination,
                                  .pool = source->pool,
                                  .log = file == &source->first ? &video->options.log : NULL};
    return pxf_reader_open(file->input ? file->input : video->input, &options, &file->reader,
                           error);
}

static pxf_part listed_only(const pxf_part *part)
{
    return (pxf_part){.kind = pxf_part_is_content(part->kind) ? PXF_PART_UNKNOWN : PXF_PART_TAG,
                      .fate = part->fate};
}

/* The frames of a sequence share their colours and resolution. The rest of the first file's
 * metadata is true of that frame alone, so it is only listed. */
static pxf_metadata shared_metadata(const pxf_metadata *first, pxf_arena *arena)
{
    pxf_metadata shared = *first;
    shared.exif = shared.xmp = (pxf_blob){0};
    shared.inventory = (pxf_inventory){0};
    for (int32_t i = 0; i < first->inventory.count; i++) {
        pxf_part part = first->inventory.parts[i];
        if (part.kind != PXF_PART_ICC && part.kind != PXF_PART_CICP &&
            part.kind != PXF_PART_RESOLUTION)
            part = listed_only(&part);
        pxf_inventory_add(&shared.inventory, arena, part, "%s", first->inventory.parts[i].name);
    }
    return shared;
}

static pxf_status describe(pxf_video *video, pxf_error *error)
{
    stills_source *source = video->state;
    const pxf_file_info *file = video->file = pxf_reader_info(source->reader);
    bool moves = !source->numbers && file->animation.frames > 0;
    video->info.rotation = pxf_orientation_degrees(file->metadata.orientation);
    video->info.mirrored = pxf_orientation_mirrored(file->metadata.orientation);
    video->linear = file->linear;
    if (pxf_cicp_known(file->metadata.cicp)) {
        video->info.primaries = file->metadata.cicp.primaries;
        video->info.transfer = file->metadata.cicp.transfer;
    }
    snprintf(video->info.container, sizeof video->info.container, "%s",
             source->numbers ? "sequence"
             : moves         ? file->format->name
                             : "image");
    snprintf(video->info.codec, sizeof video->info.codec, "%s", file->format->name);
    video->metadata =
        source->numbers ? shared_metadata(&file->metadata, &source->arena) : file->metadata;
    if (source->arena.failed)
        return pxf_fail_memory(error, "metadata");
    if (!moves && !source->numbers)
        video->info.kind = PXF_VIDEO_NONE;
    return moves ? pxf_timeline_open(video, &file->animation, error) : PXF_OK;
}

static void compare_with_first(pxf_video *video, const pxf_file_info *file)
{
    stills_source *source = video->state;
    pxf_blob first = video->metadata.icc, own = file->metadata.icc;
    bool same = PXF_MAX(file->metadata.orientation, 1) == PXF_MAX(video->metadata.orientation, 1) &&
                file->linear == video->linear && own.size == first.size &&
                (!own.size || memcmp(own.data, first.data, own.size) == 0);
    if (same || source->told_of_difference)
        return;
    source->told_of_difference = true;
    pxf_log_write(&video->options.log, PXF_LOG_NOTICE,
                  "%s: its orientation or colour space is not the first frame's, which is used",
                  source->later.path);
}

static void list_later_parts(pxf_video *video, const pxf_inventory *inventory)
{
    for (int32_t i = 0; i < inventory->count; i++)
        if (inventory->parts[i].fate == PXF_PART_HELD)
            pxf_frames_list(video, listed_only(&inventory->parts[i]), inventory->parts[i].name);
}

static pxf_status next(pxf_video *video, bool *ended, pxf_error *error)
{
    stills_source *source = video->state;
    int64_t index = video->frame.index + !source->cover_given;
    bool again = video->frame.image.width > 0;
    source->cover_given = false;
    *ended = index >= video->info.frames;
    if (*ended)
        return PXF_OK;
    pxf_timeline_stamp(video, index);
    if (source->numbers && again) {
        PXF_TRY(open_file(video, index, &source->later, error));
        source->reader = source->later.reader;
        PXF_TRY(pxf_reader_survey(source->reader, error));
        compare_with_first(video, pxf_reader_info(source->reader));
        list_later_parts(video, &pxf_reader_info(source->reader)->metadata.inventory);
    }
    video->frame.image = pxf_image_shape(&pxf_reader_info(source->reader)->shape);
    return PXF_OK;
}

static pxf_status fetch(pxf_video *video, const pxf_image *into, pxf_error *error)
{
    stills_source *source = video->state;
    pxf_image *kept = &source->repeated;
    source->cover_given = video->cover_due;
    video->cover_due = false;
    if (video->animation && !source->cover_given)
        pxf_reader_go_to_frame(source->reader, (int32_t)video->frame.index);
    if (source->numbers || video->animation || video->info.frames == 1)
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
    video->frame.index = pxf_timeline_index_at(video, seconds) - 1;
    return PXF_OK;
}

static void close_source(pxf_video *video)
{
    stills_source *source = video->state;
    close_file(&source->first);
    close_file(&source->later);
    pxf_pool_destroy(source->pool);
    pxf_image_destroy(&source->repeated);
    pxf_arena_free(&source->arena);
    free(source->numbers);
    free(video->times);
    free(source);
}

static pxf_status find_files(pxf_video *video, pxf_error *error)
{
    stills_source *source = video->state;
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

pxf_status pxf_stills_source_open(pxf_video *video, pxf_reader *opened, pxf_error *error)
{
    static const pxf_frames_ops ops = {
        .next = next, .fetch = fetch, .seek = seek, .close = close_source};
    stills_source *source = calloc(1, sizeof *source);
    if (!source)
        return pxf_fail_memory(error, "a sequence");
    video->state = source;
    video->ops = &ops;
    video->info.frames = 1;
    source->reader = opened;
    if (opened)
        return describe(video, error);
    source->pool = pxf_pool_create(video->options.threads);
    if (!source->pool)
        return pxf_fail_memory(error, "threads");
    if (video->info.kind == PXF_VIDEO_SEQUENCE)
        PXF_TRY(find_files(video, error));
    PXF_TRY(open_file(video, 0, &source->first, error));
    source->reader = source->first.reader;
    PXF_TRY(pxf_reader_survey(source->reader, error));
    return describe(video, error);
}

pxf_status pxf_sequence_widen(const pxf_video *video, pxf_image *shape, pxf_error *error)
{
    image_file file = {0};
    pxf_status status = PXF_OK;
    for (int64_t i = 1; i < video->info.frames && status == PXF_OK && shape->layout != PXF_RGBA;
         i++) {
        if (pxf_frames_cancelled(video))
            break;
        status = open_file(video, i, &file, error);
        if (status != PXF_OK)
            break;
        const pxf_layout_info *own =
            pxf_layout_describe(pxf_reader_info(file.reader)->shape.layout);
        const pxf_layout_info *all = pxf_layout_describe(shape->layout);
        shape->layout =
            pxf_layout_for(PXF_MAX(own->colours, all->colours), own->alpha || all->alpha, PXF_RGB);
    }
    close_file(&file);
    return status;
}
