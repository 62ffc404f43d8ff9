/* Writing animated WebP. Each frame replaces the rectangle in which it differs from the one before.
 * libwebp's own encoder of animations is of no use here, as it merges equal frames. */
#include "formats/canvas.h"
#include "formats/modules/webp.h"

#include <stdlib.h>

enum { LONGEST_DELAY = (1 << 24) - 1 };

typedef struct webp_animator {
    WebPMux *parts;
    uint8_t *last;
    pxf_strip coded; /* the latest frame, as a file of its own */
    pxf_rect place;  /* of that frame */
} webp_animator;

static pxf_status open_animation(pxf_writer *writer, pxf_error *error)
{
    webp_animator *self = writer->state;
    writer->timing = (pxf_timing){PXF_WEBP_TICKS, PXF_MIN(writer->timing.plays, UINT16_MAX)};
    writer->longest_delay = LONGEST_DELAY;
    PXF_TRY(pxf_webp_encoder.open(writer, error));
    WebPMuxAnimParams whole = {.bgcolor = 0, .loop_count = (int)writer->timing.plays};
    if (!(self->parts = WebPMuxNew()) ||
        WebPMuxSetAnimationParams(self->parts, &whole) != WEBP_MUX_OK ||
        WebPMuxSetCanvasSize(self->parts, writer->shape.width, writer->shape.height) != WEBP_MUX_OK)
        return pxf_fail_memory(error, "the WebP encoder");
    return PXF_OK;
}

/* A frame cannot be empty, so an equal one repeats one pixel exactly as it has been decoded. */
static pxf_status code_repeat(const pxf_writer *writer, pxf_error *error)
{
    webp_animator *self = writer->state;
    uint8_t *pixels = WebPDecodeRGBA(self->coded.bytes, self->coded.size, NULL, NULL);
    if (!pixels)
        return pxf_fail_memory(error, "the WebP encoder");
    self->place.width = self->place.height = 1;
    pxf_image pixel = {.data = pixels, .width = 1, .height = 1, .stride = 4, .layout = PXF_RGBA};
    pxf_status status = pxf_webp_encode(writer, &pixel, true, &self->coded, error);
    WebPFree(pixels);
    return status;
}

static pxf_status add_frame(pxf_writer *writer, const pxf_image *frame, int64_t delay,
                            pxf_error *error)
{
    webp_animator *self = writer->state;
    pxf_rect changed;
    PXF_TRY(pxf_canvas_update(writer, &self->last, frame, &changed, error));
    if (changed.width == 0) {
        PXF_TRY(code_repeat(writer, error));
    } else {
        /* Only even offsets can be stored. */
        self->place = pxf_rect_enclose(changed, (pxf_rect){changed.x & ~1, changed.y & ~1, 1, 1});
        pxf_image part = pxf_canvas_part(frame, self->place);
        PXF_TRY(pxf_webp_encode(writer, &part, false, &self->coded, error));
    }
    /* The frames are held until the end, and then joined in a second copy. */
    PXF_TRY(pxf_budget_take(writer->options.budget, 2 * (uint64_t)self->coded.size,
                            "a WebP's frames are gathered in memory, which", error));
    WebPMuxFrameInfo info = {.bitstream = {self->coded.bytes, self->coded.size},
                             .x_offset = self->place.x,
                             .y_offset = self->place.y,
                             .duration = (int)delay,
                             .id = WEBP_CHUNK_ANMF,
                             .dispose_method = WEBP_MUX_DISPOSE_NONE,
                             .blend_method = WEBP_MUX_NO_BLEND};
    return WebPMuxPushFrame(self->parts, &info, 1) == WEBP_MUX_OK
               ? PXF_OK
               : pxf_fail_memory(error, "a frame");
}

static pxf_status finish_animation(pxf_writer *writer, pxf_error *error)
{
    return pxf_webp_write_file(writer, ((webp_animator *)writer->state)->parts, error);
}

static void close_animation(pxf_writer *writer)
{
    webp_animator *self = writer->state;
    WebPMuxDelete(self->parts);
    free(self->coded.bytes);
}

const pxf_encoder pxf_webp_frames_encoder = {sizeof(webp_animator), open_animation,
                                             .add_frame = add_frame, .finish = finish_animation,
                                             .close = close_animation};
