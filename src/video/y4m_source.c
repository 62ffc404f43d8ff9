/* Reads YUV4MPEG2 from a file or a pipe, straight into the caller's frames. */
#include "base/system.h"
#include "video/source.h"
#include "video/y4m.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One core copies a 4K frame out of the system's cache far slower than a GPU filters it. */
enum { PIECE_BYTES = 512 << 10, CORES_FOR_A_READER = 2, MOST_READERS = 8 };

typedef struct y4m_source {
    pxf_pool *readers; /* NULL if one thread reads */
    pxf_y4m_header header;
    int64_t start;       /* of the first frame */
    int64_t pixel_bytes; /* of each frame */
    bool plain;          /* no frame line so far has had tags, so frames lie evenly */
    bool unread;         /* the described frame's pixels are still to come */
} y4m_source;

static const int64_t plain_line = sizeof PXF_Y4M_FRAME;

/* Waits for no more than the line: a live pipe may hold nothing else yet. `length` includes the
 * line's end, unless none was found. */
static pxf_status peek_line(pxf_input *input, const uint8_t **line, size_t *length,
                            pxf_error *error)
{
    for (size_t wanted = 1;; wanted = *length + 1) {
        PXF_TRY(pxf_input_peek(input, wanted, line, length, error));
        const uint8_t *end = *length ? memchr(*line, '\n', PXF_MIN(*length, PXF_Y4M_MAX_LINE)) : 0;
        if (end)
            *length = (size_t)(end - *line) + 1;
        if (end || *length < wanted || *length >= PXF_Y4M_MAX_LINE)
            return PXF_OK;
    }
}

static pxf_status in_frame(const pxf_video *video, pxf_status status, pxf_error *error)
{
    if (status != PXF_OK)
        pxf_error_prefix(error, "%s: frame %lld", video->name, (long long)video->frame.index + 1);
    return status;
}

static pxf_status read_frame_line(pxf_video *video, bool *ended, pxf_error *error)
{
    y4m_source *source = video->state;
    if (source->unread)
        PXF_TRY(pxf_input_seek(video->input, pxf_input_position(video->input) + source->pixel_bytes,
                               error));
    source->unread = false;
    const uint8_t *line;
    size_t length;
    PXF_TRY(peek_line(video->input, &line, &length, error));
    *ended = length == 0;
    if (*ended)
        return PXF_OK;
    pxf_frames_stamp(video, video->frame.index + 1);
    if (length < (size_t)plain_line || memcmp(line, PXF_Y4M_FRAME, plain_line - 1) != 0 ||
        line[length - 1] != '\n')
        return pxf_fail(error, PXF_ERROR_FORMAT, "its FRAME line is missing or cut short");
    pxf_input_advance(video->input, length);
    source->plain = source->plain && length == (size_t)plain_line;
    int64_t size = pxf_input_size(video->input);
    if (size >= 0 && size - pxf_input_position(video->input) < source->pixel_bytes)
        return pxf_fail(error, PXF_ERROR_FORMAT, "the file is cut short");
    source->unread = true;
    return PXF_OK;
}

static pxf_status next(pxf_video *video, bool *ended, pxf_error *error)
{
    return in_frame(video, read_frame_line(video, ended, error), error);
}

typedef struct shared_read {
    const pxf_input *input;
    uint8_t *data;
    size_t size;
    atomic_bool failed;
} shared_read;

static void read_piece(void *context, int32_t index, int32_t worker)
{
    (void)worker;
    shared_read *job = context;
    const size_t at = (size_t)index * PIECE_BYTES;
    if (pxf_input_read_at(job->input, pxf_input_position(job->input) + (int64_t)at, job->data + at,
                          PXF_MIN(job->size - at, PIECE_BYTES), NULL) != PXF_OK)
        job->failed = true;
}

/* After a failure one thread reads again, and says why. */
static pxf_status read_run(const pxf_video *video, uint8_t *data, size_t size, pxf_error *error)
{
    pxf_pool *readers = ((const y4m_source *)video->state)->readers;
    shared_read job = {video->input, data, size, !readers || size <= PIECE_BYTES};
    if (!job.failed)
        pxf_pool_run(readers, (int32_t)((size - 1) / PIECE_BYTES + 1), read_piece, &job);
    if (job.failed)
        return pxf_input_read(video->input, data, size, error);
    return pxf_input_seek(video->input, pxf_input_position(video->input) + (int64_t)size, error);
}

static pxf_status read_plane(const pxf_video *video, const pxf_image *into, int32_t plane,
                             pxf_error *error)
{
    size_t row_bytes = pxf_plane_row_bytes(into, plane, into->width);
    int32_t rows = pxf_plane_rows(into, plane, into->height);
    ptrdiff_t stride = pxf_image_stride(into, plane);
    uint8_t *data = pxf_image_plane(into, plane);
    if (stride == (ptrdiff_t)row_bytes)
        return read_run(video, data, row_bytes * (size_t)rows, error);
    for (int32_t y = 0; y < rows; y++)
        PXF_TRY(pxf_input_read(video->input, data + y * stride, row_bytes, error));
    return PXF_OK;
}

static pxf_status fetch(pxf_video *video, const pxf_image *into, pxf_error *error)
{
    y4m_source *source = video->state;
    source->unread = false;
    int32_t planes = source->header.luma_only ? 1 : pxf_planes_describe(into)->count;
    for (int32_t plane = 0; plane < planes; plane++)
        PXF_TRY(in_frame(video, read_plane(video, into, plane, error), error));
    if (source->header.luma_only)
        pxf_clear_chroma(into);
    return PXF_OK;
}

/* Puts the input before a frame, where frames lie evenly. */
static pxf_status jump(pxf_video *video, int64_t index, pxf_error *error)
{
    y4m_source *source = video->state;
    source->unread = false;
    video->frame.index = index - 1;
    int64_t position = source->start + index * (plain_line + source->pixel_bytes);
    return in_frame(video, pxf_input_seek(video->input, position, error), error);
}

static pxf_status seek(pxf_video *video, double seconds, pxf_error *error)
{
    y4m_source *source = video->state;
    int64_t index = pxf_frames_index_at(video, seconds), size = pxf_input_size(video->input);
    if (source->plain && (size - source->start) % (plain_line + source->pixel_bytes) == 0)
        return jump(video, index, error);
    PXF_TRY(jump(video, 0, error));
    for (bool ended = false; !ended && video->frame.index + 1 < index;)
        PXF_TRY(next(video, &ended, error));
    return PXF_OK;
}

static void close_source(pxf_video *video)
{
    y4m_source *source = video->state;
    pxf_pool_destroy(source->readers);
    free(source);
}

/* Judges the length by the first frame's line, as tags on frames rarely change. */
static pxf_status count_frames(pxf_video *video, pxf_error *error)
{
    const y4m_source *source = video->state;
    const uint8_t *line;
    size_t length;
    PXF_TRY(peek_line(video->input, &line, &length, error));
    video->info.seekable = true;
    video->info.frames =
        (pxf_input_size(video->input) - source->start) / ((int64_t)length + source->pixel_bytes);
    return PXF_OK;
}

static pxf_status start(pxf_video *video, pxf_error *error)
{
    static const pxf_frames_ops ops = {
        .next = next, .fetch = fetch, .seek = seek, .close = close_source};
    const uint8_t *line;
    size_t length;
    pxf_y4m_header header;
    PXF_TRY(peek_line(video->input, &line, &length, error));
    PXF_TRY(pxf_y4m_parse(line, length, &header, error));
    y4m_source *source = malloc(sizeof *source);
    if (!source)
        return pxf_fail_memory(error, "a Y4M reader");
    pxf_input_advance(video->input, header.length);
    *source = (y4m_source){
        .header = header,
        .start = pxf_input_position(video->input),
        .pixel_bytes = header.luma_only ? (int64_t)header.shape.width * header.shape.height
                                        : (int64_t)pxf_image_bytes(&header.shape),
        .plain = true,
    };
    video->state = source;
    video->ops = &ops;
    video->frame.image = header.shape;
    video->frame_fields = header.fields;
    video->stored = pxf_frame_format_of(&header.shape);
    video->info.aspect = header.aspect;
    if (pxf_ratio_known(header.rate))
        video->info.rate = header.rate;
    snprintf(video->info.container, sizeof video->info.container, "y4m");
    snprintf(video->info.codec, sizeof video->info.codec, "rawvideo");
    if (pxf_input_size(video->input) < 0)
        return PXF_OK;
    const int32_t cores = video->options.threads > 0 ? video->options.threads : pxf_core_count();
    if (cores / CORES_FOR_A_READER > 1)
        source->readers = pxf_pool_create(PXF_MIN(cores / CORES_FOR_A_READER, MOST_READERS));
    return count_frames(video, error);
}

pxf_status pxf_y4m_source_open(pxf_video *video, bool *foreign, pxf_error *error)
{
    pxf_status status = start(video, error);
    *foreign = status == PXF_ERROR_UNSUPPORTED;
    if (status != PXF_OK)
        pxf_error_prefix(error, "%s", video->name);
    return status;
}
