/* Each frame is wrapped as a PNG of its own, read as any other, and laid on the canvas. */
#include "formats/png/frames.h"

#include "base/text.h"
#include "formats/bytes.h"
#include "formats/canvas.h"
#include "formats/deflate.h"

#include <math.h>

enum { SIGNATURE = 8, HEAD = 8, CRC = 4, HEADER_BYTES = 13, SEQUENCE = 4, ACTL_BYTES = 8 };

/* The unit of delays whose denominators have no common multiple up to it. */
enum { FINEST_TICKS = 1000000000 };

/* A stretch of the file. */
typedef struct span {
    int64_t start, end;
} span;

typedef struct page {
    span chunks; /* from its first with pixels to its last; empty if it has none */
    pxf_rect place;
    uint16_t numerator, denominator; /* of its delay in seconds */
    pxf_disposal disposal;
    bool over;
} page;

struct pxf_png_frames {
    pxf_reader *reader;
    uint8_t header[HEADER_BYTES];
    span palette, transparency;
    page *pages;
    int32_t count, first_frame;
    uint32_t declared, plays;
    pxf_error damage; /* what has cut the list of pages short, if anything has */
    bool unended;     /* it has every frame, but no proper end */

    uint8_t *canvas, *saved; /* the second is for frames that are undone */
    int32_t drawn;           /* pages */
};

static pxf_status fail_damaged(pxf_error *error)
{
    return pxf_fail_format(error, "damaged PNG: its frames are incomplete or do not fit");
}

static bool is(const uint8_t *head, const char *type)
{
    return memcmp(head + 4, type, 4) == 0;
}

/* --- Finding the frames --- */

/* False if the pixels come before any acTL. It only peeks, so that a plain PNG's pipe still
 * streams. */
static pxf_status may_move(pxf_input *input, bool *moves, pxf_error *error)
{
    *moves = true;
    for (uint64_t at = SIGNATURE; at + HEAD <= PXF_INPUT_PEEK_MAX;) {
        const uint8_t *bytes;
        size_t available;
        PXF_TRY(pxf_input_peek(input, (size_t)at + HEAD, &bytes, &available, error));
        *moves = available >= at + HEAD && !is(bytes + at, "IDAT");
        if (!*moves || is(bytes + at, "acTL"))
            break;
        at += HEAD + (uint64_t)pxf_get_be(bytes + at, 4) + CRC;
    }
    return PXF_OK;
}

/* Reads a chunk whose data has a fixed size. */
static pxf_status read_fields(const pxf_png_frames *self, span chunk, uint8_t *fields, size_t size,
                              pxf_error *error)
{
    uint8_t bytes[HEAD + PXF_FCTL_BYTES + CRC];
    if (chunk.end - chunk.start != (int64_t)(HEAD + size + CRC))
        return fail_damaged(error);
    PXF_TRY(pxf_input_read_at(self->reader->input, chunk.start, bytes, HEAD + size + CRC, error));
    if (pxf_get_be(bytes + HEAD + size, 4) != pxf_crc32(0, bytes + 4, 4 + size))
        return pxf_fail_format(error, "damaged PNG: CRC error");
    memcpy(fields, bytes + HEAD, size);
    return PXF_OK;
}

static pxf_rect whole_picture(const pxf_png_frames *self)
{
    return (pxf_rect){0, 0, (int32_t)PXF_MIN(pxf_get_be(self->header, 4), INT32_MAX),
                      (int32_t)PXF_MIN(pxf_get_be(self->header + 4, 4), INT32_MAX)};
}

static pxf_status add_page(pxf_png_frames *self, page added, pxf_error *error)
{
    self->pages = pxf_frame_list_grow(self->reader, self->pages, self->count, sizeof added, error);
    if (!self->pages)
        return error->status;
    self->pages[self->count++] = added;
    return PXF_OK;
}

static pxf_status add_frame(pxf_png_frames *self, span chunk, pxf_error *error)
{
    uint8_t fields[PXF_FCTL_BYTES];
    int64_t box[4]; /* width, height, x, y */
    pxf_rect whole = whole_picture(self);
    PXF_TRY(read_fields(self, chunk, fields, sizeof fields, error));
    for (size_t i = 0; i < PXF_COUNT(box); i++)
        box[i] = pxf_get_be(fields + PXF_FCTL_BOX + 4 * i, 4);
    if (!box[0] || !box[1] || box[0] + box[2] > whole.width || box[1] + box[3] > whole.height)
        return fail_damaged(error);
    uint16_t denominator = (uint16_t)pxf_get_be(fields + PXF_FCTL_DELAY + 2, 2);
    page frame = {.place = {(int32_t)box[2], (int32_t)box[3], (int32_t)box[0], (int32_t)box[1]},
                  .numerator = (uint16_t)pxf_get_be(fields + PXF_FCTL_DELAY, 2),
                  .denominator = denominator ? denominator : 100,
                  .disposal = fields[PXF_FCTL_DISPOSAL],
                  .over = fields[PXF_FCTL_BLEND] && self->count > self->first_frame};
    return add_page(self, frame, error);
}

static pxf_status note_chunk(pxf_png_frames *self, const uint8_t *head, span chunk,
                             pxf_error *error)
{
    uint8_t fields[ACTL_BYTES];
    if (is(head, "IHDR") && chunk.start == SIGNATURE)
        return read_fields(self, chunk, self->header, HEADER_BYTES, error);
    if (is(head, "fcTL"))
        return add_frame(self, chunk, error);
    if (is(head, "PLTE") || is(head, "tRNS"))
        *(is(head, "PLTE") ? &self->palette : &self->transparency) = chunk;
    if (is(head, "acTL") && !self->declared) {
        PXF_TRY(read_fields(self, chunk, fields, sizeof fields, error));
        self->declared = pxf_get_be(fields, 4);
        self->plays = pxf_get_be(fields + 4, 4);
    }
    if (is(head, "IDAT") && self->count == 0) {
        self->first_frame = 1;
        PXF_TRY(add_page(self, (page){.place = whole_picture(self), .disposal = PXF_DISPOSE_CLEAR},
                         error));
    }
    if (self->count > 0 && is(head, self->count == 1 ? "IDAT" : "fdAT")) {
        span *chunks = &self->pages[self->count - 1].chunks;
        *chunks = (span){chunks->end ? chunks->start : chunk.start, chunk.end};
    }
    return PXF_OK;
}

static pxf_status walk(pxf_png_frames *self, pxf_error *error)
{
    const pxf_input *input = self->reader->input;
    uint8_t head[HEAD];
    for (span chunk = {.end = SIGNATURE};;) {
        PXF_TRY(pxf_input_read_at(input, chunk.end, head, sizeof head, error));
        if (is(head, "IEND") || (is(head, "IDAT") && !self->declared))
            return PXF_OK;
        chunk = (span){chunk.end, chunk.end + HEAD + pxf_get_be(head, 4) + CRC};
        PXF_TRY(note_chunk(self, head, chunk, error));
    }
}

static pxf_status set_animation(const pxf_png_frames *self, pxf_error *error)
{
    const page *frames = self->pages + self->first_frame;
    int32_t count = self->count - self->first_frame;
    int64_t ticks = 1, *delays;
    for (int32_t i = 0; i < count && ticks < FINEST_TICKS; i++)
        ticks = PXF_MIN(pxf_common_multiple(ticks, frames[i].denominator), FINEST_TICKS);
    /* A frame that damage has cut off is counted, so that playing reaches the failure. */
    pxf_animation animation = {.frames = count + (self->damage.status != PXF_OK),
                               .first_page = self->first_frame,
                               .timing = {ticks, self->plays}};
    PXF_TRY(pxf_reader_set_animation(self->reader, animation, &delays, error));
    for (int32_t i = 0; i < count; i++)
        delays[i] =
            (frames[i].numerator * ticks + frames[i].denominator / 2) / frames[i].denominator;
    return PXF_OK;
}

pxf_status pxf_png_frames_open(pxf_reader *reader, pxf_png_frames **frames, pxf_error *error)
{
    bool moves;
    *frames = NULL;
    PXF_TRY(may_move(reader->input, &moves, error));
    if (!moves)
        return PXF_OK;
    PXF_TRY(pxf_input_make_seekable(reader->input, error));
    pxf_png_frames *self = pxf_arena_alloc(&reader->arena, 1, sizeof *self);
    if (!self)
        return pxf_fail_memory(error, "the list of frames");
    self->reader = reader;
    pxf_status status = walk(self, &self->damage);
    if (status != PXF_OK && status != PXF_ERROR_FORMAT)
        return pxf_fail(error, status, "%s", self->damage.message);
    /* Damage before the pixels is libpng's to find. After the last frame it costs no pixel. */
    if (self->count == 0)
        return PXF_OK;
    if ((uint32_t)(self->count - self->first_frame) >= self->declared) {
        self->unended = status != PXF_OK;
        self->damage.status = PXF_OK;
    } else if (status == PXF_OK) {
        fail_damaged(&self->damage);
    }
    if (self->count == 1 && self->damage.status == PXF_OK)
        return PXF_OK;
    *frames = self;
    return set_animation(self, error);
}

bool pxf_png_frames_need_alpha(const pxf_png_frames *self)
{
    pxf_rect bare = whole_picture(self);
    for (const page *frame = self->pages; frame < self->pages + self->count; frame++)
        if (pxf_canvas_shows_bare(&bare, frame->place, frame->disposal))
            return true;
    return false;
}

/* --- Wrapping a frame --- */

static void add_chunk(pxf_text *png, const char *type, const uint8_t *data, size_t size)
{
    uint8_t number[4];
    size_t start = png->length + sizeof number;
    pxf_put_number(number, 4, true, size);
    pxf_text_append(png, (const char *)number, sizeof number);
    pxf_text_append(png, type, 4);
    pxf_text_append(png, (const char *)data, size);
    if (!png->failed)
        pxf_put_number(number, 4, true, pxf_crc32(0, (uint8_t *)png->data + start, size + 4));
    pxf_text_append(png, (const char *)number, sizeof number);
}

/* Copies those chunks of the span that make pixels, with fdAT as IDAT. */
static pxf_status add_span(const pxf_png_frames *self, span chunks, pxf_text *png, pxf_arena *arena,
                           pxf_error *error)
{
    const pxf_reader *reader = self->reader;
    size_t length = (size_t)(chunks.end - chunks.start);
    if (chunks.end > pxf_input_size(reader->input))
        return pxf_fail_format(error, "the file is truncated");
    PXF_TRY(pxf_budget_check(reader->options.budget, 3 * (uint64_t)length, "a frame", error));
    uint8_t *bytes = pxf_arena_alloc(arena, length + 1, 1);
    if (!bytes)
        return pxf_fail_memory(error, "a frame");
    PXF_TRY(pxf_input_read_at(reader->input, chunks.start, bytes, length, error));
    for (size_t at = 0, size; at + HEAD + CRC <= length; at += HEAD + size + CRC) {
        const uint8_t *head = bytes + at;
        size = PXF_MIN(pxf_get_be(head, 4), length - at - HEAD - CRC);
        bool numbered = is(head, "fdAT") && size >= SEQUENCE;
        if (numbered && pxf_get_be(head + HEAD + size, 4) != pxf_crc32(0, head + 4, 4 + size))
            return pxf_fail_format(error, "damaged PNG: CRC error");
        if (numbered)
            add_chunk(png, "IDAT", head + HEAD + SEQUENCE, size - SEQUENCE);
        else if (is(head, "IDAT") || is(head, "PLTE") || is(head, "tRNS"))
            pxf_text_append(png, (const char *)head, HEAD + size + CRC);
    }
    return PXF_OK;
}

static pxf_status wrap(const pxf_png_frames *self, const page *frame, pxf_text *png,
                       pxf_error *error)
{
    uint8_t header[HEADER_BYTES];
    if (!frame->chunks.end)
        return fail_damaged(error);
    memcpy(header, self->header, sizeof header);
    pxf_put_number(header, 4, true, (uint64_t)frame->place.width);
    pxf_put_number(header + 4, 4, true, (uint64_t)frame->place.height);
    pxf_text_add(png, "\x89PNG\r\n\x1a\n");
    add_chunk(png, "IHDR", header, sizeof header);
    const span spans[] = {self->palette, self->transparency, frame->chunks};
    pxf_arena arena = {0};
    pxf_status status = PXF_OK;
    for (size_t i = 0; i < PXF_COUNT(spans) && status == PXF_OK; i++)
        status = add_span(self, spans[i], png, &arena, error);
    pxf_arena_free(&arena);
    add_chunk(png, "IEND", header, 0);
    return status == PXF_OK && png->failed ? pxf_fail_memory(error, "a frame") : status;
}

/* --- Drawing --- */

/* Onto a row that has alpha. */
static void blend_row(const pxf_image *frame, bool over, const uint8_t *from, uint8_t *to)
{
    const pxf_layout_info *layout = pxf_layout_describe(frame->layout);
    size_t colours = (size_t)layout->colours;
    pxf_type type = frame->type;
    uint32_t max = (uint32_t)pxf_type_max(type);
    for (size_t x = 0; x < (size_t)frame->width; x++) {
        size_t in = x * (size_t)layout->channels, out = x * (colours + 1);
        double above = layout->alpha ? pxf_get_sample(from, in + colours, type) : max;
        if (over && above == 0)
            continue;
        double below = over ? pxf_get_sample(to, out + colours, type) * (1 - above / max) : 0;
        double share = below > 0 ? below / (above + below) : 0;
        for (size_t c = 0; c < colours; c++)
            pxf_put_sample(to, out + c, type,
                           (uint32_t)lrint(pxf_get_sample(from, in + c, type) * (1 - share) +
                                           pxf_get_sample(to, out + c, type) * share));
        pxf_put_sample(to, out + colours, type, (uint32_t)lrint(above + below));
    }
}

static pxf_status draw_rows(const pxf_png_frames *self, const page *frame, pxf_reader *source,
                            pxf_error *error)
{
    const pxf_image *canvas = &self->reader->info.shape, *shape = &source->info.shape;
    size_t stride = pxf_image_row_bytes(canvas), pixel = stride / (size_t)canvas->width;
    uint8_t *to = self->canvas + stride * (size_t)frame->place.y + pixel * (size_t)frame->place.x;
    const pxf_layout_info *layout = pxf_layout_describe(shape->layout);
    if (shape->layout == canvas->layout && !(frame->over && layout->alpha))
        return pxf_reader_read(source, to, (ptrdiff_t)stride, shape->height, error);
    if (!pxf_layout_describe(canvas->layout)->alpha) /* its tRNS came too late to count */
        return fail_damaged(error);
    uint8_t *row;
    PXF_TRY(pxf_reader_allocate(source, stride, "a row", &row, error));
    for (int32_t y = 0; y < shape->height; y++, to += stride) {
        PXF_TRY(pxf_reader_read(source, row, (ptrdiff_t)stride, 1, error));
        blend_row(shape, frame->over, row, to);
    }
    return PXF_OK;
}

static pxf_status draw(const pxf_png_frames *self, const page *frame, pxf_error *error)
{
    const pxf_reader *reader = self->reader;
    pxf_budget budget = {.limit = pxf_budget_left(reader->options.budget)};
    pxf_reader_options options = {.max_pixels = reader->options.max_pixels, .budget = &budget};
    pxf_text png = {0};
    pxf_input *input = NULL;
    pxf_reader *source = NULL;
    pxf_status status = wrap(self, frame, &png, error);
    if (status == PXF_OK)
        status = pxf_input_open_memory(png.data, png.length, "a frame", &input, error);
    if (status == PXF_OK)
        status = pxf_reader_open(input, &options, &source, error);
    if (status == PXF_OK)
        status = draw_rows(self, frame, source, error);
    pxf_reader_close(source);
    pxf_input_close(input);
    pxf_text_free(&png);
    return status;
}

static pxf_status draw_next(pxf_png_frames *self, pxf_error *error)
{
    const pxf_image *shape = &self->reader->info.shape;
    const page *frame = &self->pages[self->drawn];
    if (self->drawn > 0 && frame[-1].disposal == PXF_DISPOSE_CLEAR)
        pxf_canvas_copy(shape, frame[-1].place, NULL, self->canvas);
    if (self->drawn > 0 && frame[-1].disposal == PXF_DISPOSE_RESTORE)
        pxf_canvas_copy(shape, frame[-1].place, self->saved, self->canvas);
    if (frame->disposal == PXF_DISPOSE_RESTORE) {
        PXF_TRY(pxf_canvas_allocate(self->reader, shape, &self->saved, error));
        pxf_canvas_copy(shape, frame->place, self->canvas, self->saved);
    }
    self->drawn++;
    pxf_status status = draw(self, frame, error);
    bool cut = self->drawn == self->count && (self->unended || self->damage.status != PXF_OK);
    return status == PXF_ERROR_FORMAT && cut ? pxf_fail_format(error, "%s", self->damage.message)
                                             : status;
}

static pxf_status draw_page(pxf_png_frames *self, pxf_error *error)
{
    pxf_reader *reader = self->reader;
    int32_t wanted = reader->options.page;
    if (self->damage.status != PXF_OK && (!reader->playing || wanted == self->count))
        return pxf_fail_format(error, "%s", self->damage.message);
    PXF_TRY(pxf_canvas_allocate(reader, &reader->info.shape, &self->canvas, error));
    /* Only decoding tells whether a file that lacks its end has all of its last frame. */
    if (self->unended && !reader->playing && wanted + 1 < self->count) {
        self->drawn = self->count - 1;
        PXF_TRY(draw_next(self, error));
    }
    if (self->drawn > wanted + 1) {
        pxf_canvas_copy(&reader->info.shape, whole_picture(self), NULL, self->canvas);
        self->drawn = 0;
    }
    if (self->drawn == 0 && wanted > 0)
        self->drawn = self->first_frame;
    while (self->drawn <= wanted)
        PXF_TRY(draw_next(self, error));
    return PXF_OK;
}

pxf_status pxf_png_frames_read(pxf_png_frames *self, uint8_t *rows, ptrdiff_t stride, int32_t count,
                               pxf_error *error)
{
    const pxf_reader *reader = self->reader;
    size_t size = pxf_image_row_bytes(&reader->info.shape);
    if (reader->row == 0)
        PXF_TRY(draw_page(self, error));
    for (int32_t y = 0; y < count; y++)
        memcpy(rows + y * stride, self->canvas + size * (size_t)(reader->row + y), size);
    return PXF_OK;
}
