#include "job/source.h"

#include "formats/colour.h"
#include "formats/foreign.h"
#include "shaders/shader.h"
#include "video/detect.h"

#include <assert.h>
#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

static bool is_kernel(const char *path, const uint8_t *head, size_t length)
{
    static const char *const extensions[] = {".cl",      ".comp", ".glsl", ".cs",
                                             ".compute", ".hlsl", ".cu"};
    static const char *const marks[] = {"__kernel",     "kernel void", "void kernel", "#version",
                                        "local_size_x", "numthreads",  "__global__"};
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < PXF_COUNT(extensions); i++)
        if (strcasecmp(dot, extensions[i]) == 0)
            return true;
    if (memchr(head, 0, length))
        return false;
    for (size_t i = 0; i < PXF_COUNT(marks); i++)
        if (memmem(head, length, marks[i], strlen(marks[i])))
            return true;
    return false;
}

static pxf_file_kind video_kind(const char *path, const uint8_t *head, size_t length)
{
    pxf_video_kind kind = pxf_video_classify(path, head, length);
    return kind == PXF_VIDEO_NONE     ? PXF_FILE_UNKNOWN
           : kind == PXF_VIDEO_CAMERA ? PXF_FILE_CAMERA
                                      : PXF_FILE_VIDEO;
}

/* By the input's first bytes, and failing that by `path`, which may be empty. */
static pxf_status judge(pxf_job_source *source, const char *path, pxf_file_kind *kind,
                        pxf_error *error)
{
    source->name = pxf_input_name(source->input);
    PXF_TRY(pxf_format_detect(source->input, &source->format, error));
    *kind = PXF_FILE_IMAGE;
    if (source->format)
        return PXF_OK;
    const uint8_t *head;
    size_t length;
    pxf_status status = pxf_input_peek(source->input, PXF_VIDEO_HEAD_BYTES, &head, &length, error);
    if (status != PXF_OK) {
        pxf_error_prefix(error, "%s", source->name);
        return status;
    }
    if (pxf_foreign_by_signature(head, length))
        return PXF_OK;
    /* macOS keeps a file's attributes in such a one, under the same extension. */
    static const uint8_t apple_double[] = {0x00, 0x05, 0x16, 0x07};
    if (length >= sizeof apple_double && memcmp(head, apple_double, sizeof apple_double) == 0) {
        *kind = PXF_FILE_UNKNOWN;
        return PXF_OK;
    }
    *kind = length > 0 || pxf_input_size(source->input) >= 0 ? video_kind(path, head, length)
                                                             : PXF_FILE_UNKNOWN;
    if (*kind == PXF_FILE_UNKNOWN && (pxf_format_of_path(path) || pxf_foreign_by_extension(path)))
        *kind = PXF_FILE_IMAGE;
    if (*kind != PXF_FILE_UNKNOWN)
        return PXF_OK;
    /* A shader's main function comes last. */
    if (!memchr(head, 0, length) && pxf_input_size(source->input) >= 0)
        PXF_TRY(pxf_input_peek(source->input, PXF_INPUT_PEEK_MAX, &head, &length, error));
    if (pxf_is_shader(path, (const char *)head, PXF_MIN(length, PXF_INPUT_PEEK_MAX)))
        *kind = PXF_FILE_SHADER;
    else if (is_kernel(path, head, length))
        *kind = PXF_FILE_KERNEL;
    return PXF_OK;
}

pxf_status pxf_source_open(pxf_job_source *source, const char *path, pxf_file_kind *kind,
                           pxf_error *error)
{
    PXF_TRY(pxf_input_open(path, &source->input, error));
    return judge(source, path, kind, error);
}

pxf_status pxf_source_open_memory(pxf_job_source *source, const void *bytes, size_t size,
                                  pxf_file_kind *kind, pxf_error *error)
{
    PXF_TRY(pxf_input_open_memory(bytes, size, PXF_NAME_IN_MEMORY, &source->input, error));
    return judge(source, "", kind, error);
}

pxf_status pxf_source_make_seekable(pxf_job_source *source, pxf_video_watch *watch,
                                    pxf_error *error)
{
    pxf_input_watch(source->input, pxf_video_watch_poll, watch);
    const pxf_status status = pxf_input_make_seekable(source->input, error);
    pxf_input_watch(source->input, NULL, NULL);
    if (status != PXF_OK)
        pxf_error_prefix(error, "%s", source->name);
    return status;
}

static pxf_status provide(pxf_job_source *source, const pxf_io_options *settings, pxf_error *error)
{
    if (source->lender) {
        source->budget = source->lender->budget;
        source->pool = source->lender->pool;
        return PXF_OK;
    }
    source->budget = &source->own_budget;
    source->budget->limit = settings->max_memory;
    source->budget->option_names = settings->option_names;
    if (settings->threads == 1)
        return PXF_OK;
    source->pool = pxf_pool_create(settings->threads);
    return source->pool ? PXF_OK : pxf_fail_memory(error, source->name);
}

static pxf_status open_reader(pxf_job_source *source, pxf_error *error)
{
    PXF_TRY(pxf_reader_open(source->input, &source->options, &source->reader, error));
    const pxf_file_info *info = pxf_reader_info(source->reader);
    int32_t orientation = info->metadata.orientation;
    source->image = info->shape;
    source->orientation = orientation >= 1 && orientation <= 8 ? orientation : 1;
    source->linear = info->linear;
    if (info->animation.frames > 0) {
        source->frame = PXF_MAX(source->options.page - info->animation.first_page, 0);
        source->time = pxf_animation_time(&info->animation, source->frame);
    }
    return PXF_OK;
}

pxf_status pxf_source_start(pxf_job_source *source, const pxf_io_options *settings, bool to_srgb,
                            pxf_error *error)
{
    PXF_TRY(provide(source, settings, error));
    source->options = (pxf_reader_options){.page = PXF_MAX(settings->page - 1, 0),
                                           .all_pages = source->all_pages && !settings->page,
                                           .max_pixels = settings->max_pixels,
                                           .budget = source->budget,
                                           .to_srgb = to_srgb,
                                           .destination = source->destination,
                                           .pool = source->pool,
                                           .log = &settings->log};
    return open_reader(source, error);
}

pxf_status pxf_source_turn_page(pxf_job_source *source, pxf_error *error)
{
    source->options.walk = pxf_reader_info(source->reader)->walk;
    assert(source->options.walk.position);
    pxf_reader_close(source->reader);
    source->reader = NULL;
    source->budget->held = 0;
    return open_reader(source, error);
}

pxf_status pxf_source_adopt(pxf_job_source *source, const pxf_image *image, const char *name,
                            const pxf_io_options *settings, pxf_error *error)
{
    *source =
        (pxf_job_source){.name = name, .image = *image, .lender = source->lender, .orientation = 1};
    return provide(source, settings, error);
}

pxf_job_source pxf_source_blank(pxf_job_source *source)
{
    return (pxf_job_source){.name = source->name,
                            .image = source->image,
                            .options = source->options,
                            .pool = source->pool,
                            .budget = source->budget,
                            .lender = source,
                            .orientation = source->orientation,
                            .linear = source->linear,
                            .frame = source->frame,
                            .time = source->time};
}

pxf_status pxf_source_hold(pxf_job_source *source, uint64_t bytes, const char *what,
                           pxf_error *error)
{
    pxf_status status = pxf_budget_take(source->budget, bytes, what, error);
    if (status != PXF_OK)
        pxf_error_prefix(error, "%s", source->name);
    return status;
}

void pxf_source_mention_pages(const pxf_job_source *source, const pxf_io_options *settings)
{
    int32_t pages = pxf_reader_info(source->reader)->pages;
    if (pages > 1 && settings->page == 0)
        pxf_log_write(&settings->log, PXF_LOG_NOTICE,
                      "%s: reading the first of %d pages or frames%s", source->name, pages,
                      PXF_ADVICE(settings->option_names, "; {page} picks another"));
}

pxf_colour_space pxf_source_colour_space(const pxf_job_source *source)
{
    return source->reader
               ? pxf_colour_space_of(&pxf_reader_info(source->reader)->metadata, source->linear)
               : PXF_SRGB_SPACE;
}

void pxf_source_dedicate(const pxf_job_source *source, const pxf_io_options *settings,
                         pxf_chain *clone)
{
    const pxf_reader_options *options = &source->options;
    const bool moves = source->reader && pxf_reader_info(source->reader)->animation.frames > 0;
    const int32_t page = moves                    ? source->frame
                         : options->walk.position ? options->walk.next
                                                  : options->page;
    pxf_chain_dedicate(clone, settings->seed, pxf_settings_item(settings, page), true);
}

void pxf_source_close(pxf_job_source *source)
{
    if (source->reader)
        pxf_reader_close(source->reader);
    pxf_input_close(source->input);
    if (!source->lender)
        pxf_pool_destroy(source->pool);
    *source = (pxf_job_source){0};
}

pxf_status pxf_source_add_turn(const pxf_job_source *source, pxf_chain *chain, int32_t step,
                               pxf_error *error)
{
    return pxf_chain_add_turn(chain, step, pxf_orientation_degrees(source->orientation),
                              pxf_orientation_mirrored(source->orientation), error);
}

pxf_rect pxf_source_stored_rect(const pxf_job_source *source, pxf_rect upright)
{
    const pxf_image shape = pxf_orientation_shape(source->orientation, source->image);
    pxf_rect rect = upright;
    if (pxf_orientation_mirrored(source->orientation))
        rect.x = shape.width - rect.x - rect.width;
    /* Each quarter turn back makes the distance from the right edge that from the top. */
    const int32_t sides[] = {shape.width, shape.height};
    for (int32_t turn = 0; turn < pxf_orientation_degrees(source->orientation) / 90; turn++)
        rect = (pxf_rect){rect.y, sides[turn % 2] - rect.x - rect.width, rect.height, rect.width};
    return rect;
}

pxf_image pxf_orientation_shape(int32_t orientation, pxf_image shape)
{
    pxf_image turned = pxf_image_shape(&shape);
    if (orientation >= 5) {
        turned.width = shape.height;
        turned.height = shape.width;
    }
    return turned;
}

pxf_status pxf_source_classify_name(const char *path, pxf_file_kind *kind, bool *regular,
                                    pxf_error *error)
{
    *kind = PXF_FILE_UNKNOWN;
    *regular = false;
    struct stat found;
    if (strcmp(path, "-") == 0)
        return PXF_OK;
    if (stat(path, &found) != 0) {
        int cause = errno;
        pxf_video_kind named = pxf_video_classify(path, NULL, 0);
        if (named == PXF_VIDEO_NONE || named == PXF_VIDEO_FILE)
            return pxf_fail(error, PXF_ERROR_IO, "%s: %s", path, strerror(cause));
        *kind = video_kind(path, NULL, 0);
        return PXF_OK;
    }
    *regular = S_ISREG(found.st_mode);
    if (S_ISCHR(found.st_mode) && video_kind(path, NULL, 0) == PXF_FILE_CAMERA)
        *kind = PXF_FILE_CAMERA;
    return PXF_OK;
}

pxf_status pxf_file_classify(const char *path, pxf_file_kind *kind, pxf_error *error)
{
    if (!path || !kind)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "pxf_file_classify needs a path and a result");
    bool regular;
    PXF_TRY(pxf_source_classify_name(path, kind, &regular, error));
    if (!regular)
        return PXF_OK;
    pxf_job_source source = {0};
    pxf_status status = pxf_source_open(&source, path, kind, error);
    pxf_source_close(&source);
    return status;
}
