/* GIF frames, drawn on a screen as browsers do: what no frame covers is transparent, whatever the
 * background colour. */
#include "formats/modules/gif.h"
#include "formats/modules/gif_lzw.h"

#include <string.h>

enum { PIXEL = 4, COLOURS = UINT8_MAX + 1, HAS_PALETTE = 0x80, INTERLACED = 0x40 };

/* Where the flags lie in the file's header, and in a frame's descriptor. */
enum { SCREEN_FLAGS = 10, FRAME_FLAGS = 8 };

typedef struct gif_colours {
    uint8_t of[COLOURS][PIXEL];
} gif_colours;

typedef struct gif_reader {
    pxf_gif_index index;
    gif_colours global, colours; /* the second are those of the frame that has begun */
    bool interlaced;
    pxf_gif_lzw lzw;
    uint8_t *line;           /* of indices */
    pxf_image shape;         /* of the screen: RGBA */
    uint8_t *screen, *saved; /* the second is for frames that are undone */
    int32_t drawn;           /* frames */
} gif_reader;

/* Indices beyond the palette are black. A file with no palette at all has white at index 1. */
static pxf_status read_palette(pxf_input *input, uint8_t flags, gif_colours *colours,
                               pxf_error *error)
{
    uint8_t rgb[COLOURS][3] = {[1] = {UINT8_MAX, UINT8_MAX, UINT8_MAX}};
    if (flags & HAS_PALETTE)
        PXF_TRY(pxf_input_read(input, rgb, (size_t)6 << (flags & 7), error));
    for (int i = 0; i < COLOURS; i++)
        memcpy(colours->of[i], (uint8_t[]){rgb[i][0], rgb[i][1], rgb[i][2], UINT8_MAX}, PIXEL);
    return PXF_OK;
}

static pxf_status begin_frame(pxf_reader *reader, const pxf_gif_frame *frame, pxf_error *error)
{
    gif_reader *self = reader->state;
    uint8_t flags;
    PXF_TRY(pxf_input_seek(reader->input, frame->position + FRAME_FLAGS, error));
    PXF_TRY(pxf_input_read(reader->input, &flags, 1, error));
    self->interlaced = flags & INTERLACED;
    self->colours = self->global;
    if (flags & HAS_PALETTE)
        PXF_TRY(read_palette(reader->input, flags, &self->colours, error));
    return pxf_gif_lzw_start(&self->lzw, reader->input, error);
}

static pxf_status read_line(gif_reader *self, const pxf_gif_frame *frame, pxf_error *error)
{
    return pxf_gif_lzw_read(&self->lzw, self->line, frame->place.width, error);
}

/* The part of a frame that is on the screen. */
static pxf_rect visible(const pxf_gif_index *index, const pxf_gif_frame *frame)
{
    pxf_rect part = frame->place;
    part.width = PXF_MIN(part.width, index->width - part.x);
    part.height = PXF_MIN(part.height, index->height - part.y);
    return part.width > 0 && part.height > 0 ? part : (pxf_rect){0};
}

/* --- Opening --- */

/* Whether all of a frame's pixels can be decoded, and none has this index. */
static bool decodes_without(pxf_reader *reader, const pxf_gif_frame *frame, int32_t index)
{
    gif_reader *self = reader->state;
    bool good = begin_frame(reader, frame, NULL) == PXF_OK;
    for (int32_t y = 0; good && y < frame->place.height && frame->place.width > 0; y++)
        good = read_line(self, frame, NULL) == PXF_OK &&
               (index == PXF_GIF_OPAQUE || !memchr(self->line, index, (size_t)frame->place.width));
    return good;
}

/* Only decoding tells whether a file that lacks its end has all of its last frame. */
static pxf_status check_last_frame(pxf_reader *reader, pxf_gif_index *index, pxf_error *error)
{
    if (!index->unended ||
        decodes_without(reader, &index->frames[index->count - 1], PXF_GIF_OPAQUE))
        return PXF_OK;
    index->unended = false;
    pxf_status status =
        pxf_fail_format(--index->count ? &index->damage : error, "the file is truncated");
    return index->count ? PXF_OK : status;
}

/* Whether any frame may leave a part of the screen bare. */
static bool needs_alpha(pxf_reader *reader)
{
    const pxf_gif_index *index = &((gif_reader *)reader->state)->index;
    pxf_rect bare = {0, 0, index->width, index->height};
    for (int32_t i = 0; i < index->count; i++) {
        const pxf_gif_frame *frame = &index->frames[i];
        /* Many writers declare a transparent index that the first frame does not use. */
        bool holes = bare.width > 0 && frame->transparent != PXF_GIF_OPAQUE &&
                     (i > 0 || !decodes_without(reader, frame, frame->transparent));
        if (holes || pxf_canvas_shows_bare(&bare, visible(index, frame), frame->disposal))
            return true;
    }
    return false;
}

/* A frame that damage has cut off is counted, so that playing reaches the failure. */
static pxf_status set_frames(pxf_reader *reader, const pxf_gif_index *index, pxf_error *error)
{
    pxf_animation animation = {.frames = index->count + (index->damage.status != PXF_OK),
                               .least_seconds = reader->info.format->least_delay,
                               .timing = {PXF_GIF_TICKS, index->plays}};
    int64_t *delays;
    if (animation.frames == 1)
        return PXF_OK;
    PXF_TRY(pxf_reader_set_animation(reader, animation, &delays, error));
    for (int32_t i = 0; i < index->count; i++)
        delays[i] = index->frames[i].delay;
    return PXF_OK;
}

static pxf_status open_gif(pxf_reader *reader, pxf_error *error)
{
    gif_reader *self = reader->state;
    pxf_gif_index *index = &self->index;
    PXF_TRY(pxf_input_make_seekable(reader->input, error));
    int64_t start = pxf_input_position(reader->input);
    PXF_TRY(pxf_gif_index_read(reader, index, error));
    /* The screen grows to hold the first frame, and cuts off the others. */
    pxf_rect first = index->frames[0].place;
    index->width = PXF_MAX(index->width, first.x + first.width);
    index->height = PXF_MAX(index->height, first.y + first.height);
    PXF_TRY(pxf_reader_set_shape(reader, index->width, index->height, PXF_U8, PXF_RGB, error));
    reader->info.keyed = true;
    self->shape = reader->info.shape;
    self->shape.layout = PXF_RGBA;

    uint8_t screen[3]; /* the flags, the background and the aspect */
    PXF_TRY(pxf_reader_allocate(reader, UINT16_MAX, "a row", &self->line, error));
    PXF_TRY(pxf_input_seek(reader->input, start + SCREEN_FLAGS, error));
    PXF_TRY(pxf_input_read(reader->input, screen, sizeof screen, error));
    PXF_TRY(read_palette(reader->input, screen[0], &self->global, error));
    PXF_TRY(check_last_frame(reader, index, error));
    if (needs_alpha(reader))
        reader->info.shape.layout = PXF_RGBA;
    return set_frames(reader, index, error);
}

/* --- Drawing --- */

static size_t offset_of(const pxf_gif_index *index, int32_t x, int32_t y)
{
    return PIXEL * ((size_t)y * (size_t)index->width + (size_t)x);
}

static pxf_status draw_rows(gif_reader *self, const pxf_gif_frame *frame, pxf_error *error)
{
    pxf_rect part = visible(&self->index, frame);
    for (int32_t y = 0; y >= 0; y = pxf_gif_next_row(y, frame->place.height, self->interlaced)) {
        PXF_TRY(read_line(self, frame, error));
        if (y >= part.height)
            continue;
        uint8_t *row = self->screen + offset_of(&self->index, part.x, part.y + y);
        for (size_t x = 0; x < (size_t)part.width; x++)
            if (self->line[x] != frame->transparent)
                memcpy(row + PIXEL * x, self->colours.of[self->line[x]], PIXEL);
    }
    return PXF_OK;
}

static pxf_status draw_next(pxf_reader *reader, pxf_error *error)
{
    gif_reader *self = reader->state;
    const pxf_gif_index *index = &self->index;
    const pxf_gif_frame *frame = &index->frames[self->drawn];
    if (self->drawn > 0 && frame[-1].disposal != PXF_DISPOSE_KEEP)
        pxf_canvas_copy(&self->shape, visible(index, &frame[-1]),
                        frame[-1].disposal == PXF_DISPOSE_RESTORE ? self->saved : NULL,
                        self->screen);
    pxf_rect part = visible(index, frame);
    if (frame->disposal == PXF_DISPOSE_RESTORE) {
        PXF_TRY(pxf_canvas_allocate(reader, &self->shape, &self->saved, error));
        pxf_canvas_copy(&self->shape, part, self->screen, self->saved);
    }
    self->drawn++;
    if (part.width == 0)
        return PXF_OK;
    PXF_TRY(begin_frame(reader, frame, error));
    return draw_rows(self, frame, error);
}

static pxf_status draw_page(pxf_reader *reader, pxf_error *error)
{
    gif_reader *self = reader->state;
    pxf_gif_index *index = &self->index;
    int32_t page = reader->options.page;
    if (index->damage.status != PXF_OK && (!reader->playing || page == index->count))
        return pxf_fail_format(error, "%s", index->damage.message);
    PXF_TRY(pxf_canvas_allocate(reader, &self->shape, &self->screen, error));
    if (self->drawn > page + 1) {
        pxf_canvas_copy(&self->shape, (pxf_rect){0, 0, index->width, index->height}, NULL,
                        self->screen);
        self->drawn = 0;
    }
    while (self->drawn <= page)
        PXF_TRY(draw_next(reader, error));
    if (index->unended && (!reader->playing || self->drawn == index->count)) {
        index->unended = false;
        pxf_log_write(reader->options.log, PXF_LOG_NOTICE,
                      "%s: the GIF's end is missing, so it may have had more than its %d frame%s",
                      reader->name, index->count, index->count == 1 ? "" : "s");
    }
    return PXF_OK;
}

static pxf_status read_gif(pxf_reader *reader, uint8_t *rows, ptrdiff_t stride, int32_t count,
                           pxf_error *error)
{
    const gif_reader *self = reader->state;
    if (reader->row == 0)
        PXF_TRY(draw_page(reader, error));
    for (int32_t y = 0; y < count; y++)
        pxf_row_from_rgba(rows + y * stride,
                          self->screen + offset_of(&self->index, 0, reader->row + y),
                          &reader->info.shape);
    return PXF_OK;
}

const pxf_decoder pxf_gif_decoder = {sizeof(gif_reader), open_gif, .read = read_gif};
