/* Writes YUV4MPEG2, straight from the caller's frames. */
#include "video/sink.h"
#include "video/y4m.h"

#include <math.h>
#include <stdlib.h>

typedef struct y4m_writer {
    int64_t frames;
    double first_time;
    bool told_of_times;
} y4m_writer;

static pxf_status write_header(pxf_frame_writer *writer, pxf_error *error)
{
    pxf_y4m_header header = {.shape = writer->shape,
                             .rate = writer->options.rate,
                             .aspect = writer->aspect,
                             .fields = writer->fields};
    char line[PXF_Y4M_MAX_LINE];
    return pxf_output_write(writer->output, line, pxf_y4m_print(&header, line), error);
}

static pxf_status write_plane(pxf_output *output, const pxf_image *image, int32_t plane,
                              pxf_error *error)
{
    size_t row_bytes = pxf_plane_row_bytes(image, plane, image->width);
    int32_t rows = pxf_plane_rows(image, plane, image->height);
    ptrdiff_t stride = pxf_image_stride(image, plane);
    const uint8_t *data = pxf_image_plane(image, plane);
    if (stride == (ptrdiff_t)row_bytes)
        return pxf_output_write(output, data, row_bytes * (size_t)rows, error);
    for (int32_t y = 0; y < rows; y++)
        PXF_TRY(pxf_output_write(output, data + y * stride, row_bytes, error));
    return PXF_OK;
}

static void check_time(pxf_frame_writer *writer, double time)
{
    y4m_writer *state = writer->state;
    double place = (time - state->first_time) * pxf_ratio_value(writer->options.rate);
    if (state->told_of_times || fabs(place - (double)state->frames) < 1)
        return;
    state->told_of_times = true;
    pxf_log_write(&writer->options.log, PXF_LOG_NOTICE,
                  "%s: Y4M has no timestamps, so these unevenly spaced frames will play evenly",
                  writer->name);
}

static pxf_status write_frame(pxf_frame_writer *writer, const pxf_frame *frame, pxf_error *error)
{
    static const char line[] = PXF_Y4M_FRAME "\n";
    y4m_writer *state = writer->state;
    if (state->frames == 0) {
        state->first_time = frame->time;
        PXF_TRY(write_header(writer, error));
    }
    check_time(writer, frame->time);
    state->frames++;
    PXF_TRY(pxf_output_write(writer->output, line, sizeof line - 1, error));
    for (int32_t plane = 0; plane < pxf_planes_describe(&frame->image)->count; plane++)
        PXF_TRY(write_plane(writer->output, &frame->image, plane, error));
    /* A player at the end of a pipe should not wait for the next frame to see this one. */
    return pxf_output_seekable(writer->output) ? PXF_OK : pxf_output_flush(writer->output, error);
}

static void close_writer(pxf_frame_writer *writer)
{
    free(writer->state);
}

pxf_status pxf_y4m_writer_open(pxf_frame_writer *writer, pxf_error *error)
{
    static const pxf_writer_ops ops = {write_frame, NULL, close_writer};
    writer->state = calloc(1, sizeof(y4m_writer));
    if (!writer->state)
        return pxf_fail_memory(error, "a Y4M writer");
    writer->ops = &ops;
    writer->deeper_if_asked = !writer->depth_asked &&
                              !pxf_layout_describe(writer->shape.layout)->yuv &&
                              writer->shape.layout != PXF_GRAY;
    if (writer->deeper_if_asked)
        writer->shape.type = PXF_U8;
    pxf_writer_keeps(writer, PXF_HOME_ASPECT);
    pxf_writer_keeps(writer, PXF_HOME_FIELDS);
    writer->shape = pxf_y4m_fit(&writer->shape);
    pxf_image untagged = {.height = writer->shape.height};
    if (pxf_image_matrix(&writer->shape) != pxf_image_matrix(&untagged))
        pxf_log_write(&writer->options.log, PXF_LOG_NOTICE,
                      "%s: Y4M has no standard tag for the colour matrix, and other programs will "
                      "assume the wrong one at this size",
                      writer->name);
    return PXF_OK;
}
