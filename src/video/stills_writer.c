/* Frames as image files: a numbered sequence, or one image.
 *
 * A new name appears as soon as its frame is written. A frame whose name is taken waits under a
 * hidden one until the sequence is finished, so that a failure harms no older file. */
#include "base/system.h"
#include "video/parts.h"
#include "video/pattern.h"
#include "video/sink.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct stills_writer {
    int64_t written, settled;
    pxf_pool *pool;
} stills_writer;

typedef struct frame_names {
    char final[PXF_PATH_BYTES], hidden[PXF_PATH_BYTES];
} frame_names;

static pxf_status name_frame(const pxf_frame_writer *writer, int64_t index, frame_names *names,
                             pxf_error *error)
{
    const int64_t number = pxf_frames_number(writer->options.source, index);
    PXF_TRY(pxf_pattern_name(writer->path, number, names->final, error));
    const char *slash = strrchr(names->final, '/'), *base = slash ? slash + 1 : names->final;
    if (snprintf(names->hidden, PXF_PATH_BYTES, "%.*s.%s.%lld", (int)(base - names->final),
                 names->final, base, (long long)pxf_process_id()) >= PXF_PATH_BYTES)
        return pxf_fail(error, PXF_ERROR_IO, "%s: %s", names->final, strerror(ENAMETOOLONG));
    return PXF_OK;
}

static pxf_status write_file(pxf_frame_writer *writer, const char *path, const pxf_image *image,
                             pxf_error *error)
{
    const stills_writer *state = writer->state;
    pxf_budget budget = {.limit = writer->max_memory, .option_names = writer->options.option_names};
    pxf_writer_options options = writer->encoding;
    options.budget = &budget;
    options.pool = state->pool;
    options.log = state->written ? NULL : options.log;
    pxf_image shape = pxf_image_shape(image);
    pxf_output *output;
    pxf_writer *file;
    PXF_TRY(pxf_output_open(path, &output, error));
    pxf_status status = pxf_writer_open(output, writer->stills, &shape, &options, &file, error);
    if (status == PXF_OK) {
        status = pxf_writer_write(file, image->data, image->stride, image->height, error);
        if (status == PXF_OK && !state->written)
            pxf_frame_writer_adopt(writer, file);
        pxf_writer_close(file);
    }
    if (status == PXF_OK)
        status = pxf_output_commit(output, error);
    pxf_output_close(output);
    return status;
}

static pxf_status write_frame(pxf_frame_writer *writer, const pxf_frame *frame, pxf_error *error)
{
    stills_writer *state = writer->state;
    frame_names names;
    const char *path = writer->path;
    if (writer->numbered) {
        PXF_TRY(name_frame(writer, state->written, &names, error));
        path = pxf_path_exists(names.final) ? names.hidden : names.final;
    } else if (state->written && strcmp(path, "-") != 0) {
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "%s: an image holds one frame; number the files, as in frame_%%04d.%s",
                        writer->name, writer->stills->name);
    }
    PXF_TRY(write_file(writer, path, &frame->image, error));
    state->written++;
    return PXF_OK;
}

static pxf_status settle(const frame_names *names, bool whole, pxf_error *error)
{
    char beside[PXF_PATH_BYTES];
    struct stat old;
    if (!whole)
        PXF_TRY(pxf_path_partial(names->final, beside, error));
    else if (stat(names->final, &old) == 0)
        chmod(names->hidden, old.st_mode & ACCESSPERMS);
    if (rename(names->hidden, whole ? names->final : beside) != 0)
        return pxf_fail(error, PXF_ERROR_IO, "%s: %s", names->final, strerror(errno));
    return PXF_OK;
}

static pxf_status finish(pxf_frame_writer *writer, bool whole, pxf_error *error)
{
    stills_writer *state = writer->state;
    bool replacing = false;
    for (frame_names names; writer->numbered && state->settled < state->written; state->settled++) {
        PXF_TRY(name_frame(writer, state->settled, &names, error));
        if (pxf_path_exists(names.hidden)) {
            replacing = true;
            PXF_TRY(settle(&names, whole, error));
        }
    }
    if (replacing && !whole)
        pxf_log_write(
            &writer->options.log, PXF_LOG_NOTICE,
            "%s: the older files are kept; the new frames have \".partial\" in their names",
            writer->name);
    return PXF_OK;
}

static void close_writer(pxf_frame_writer *writer)
{
    stills_writer *state = writer->state;
    frame_names names;
    for (int64_t index = state->settled; writer->numbered && index < state->written; index++)
        if (name_frame(writer, index, &names, NULL) == PXF_OK)
            unlink(pxf_path_exists(names.hidden) ? names.hidden : names.final);
    if (state->pool)
        pxf_pool_destroy(state->pool);
    free(state);
}

pxf_status pxf_stills_writer_open(pxf_frame_writer *writer, pxf_error *error)
{
    static const pxf_writer_ops ops = {write_frame, finish, close_writer};
    stills_writer *state = calloc(1, sizeof *state);
    if (!state)
        return pxf_fail_memory(error, "a sequence");
    writer->state = state;
    writer->ops = &ops;
    pxf_image packed = pxf_shape_packed(&writer->shape);
    writer->shape = pxf_format_fit(writer->stills, &packed);
    state->pool = pxf_pool_create(writer->threads > 0 ? writer->threads : pxf_core_count());
    return state->pool ? PXF_OK : pxf_fail_memory(error, "threads");
}
