/* Each frame is wrapped as a PNG of its own, read as any other, and laid on the canvas. */
#include "formats/png_frames.h"

#include "base/text.h"
#include "formats/bytes.h"
#include "formats/deflate.h"

#include <math.h>
#include <stdlib.h>

enum { SIGNATURE = 8, HEAD = 8, CRC = 4, HEADER_BYTES = 13, CONTROL_BYTES = 26, SEQUENCE = 4 };
enum { DISPOSE_NONE, DISPOSE_CLEAR, DISPOSE_RESTORE };

typedef struct chunk {
    const uint8_t *type, *data;
    size_t size;
} chunk;

typedef struct player {
    pxf_reader *reader;
    uint8_t *canvas;
    uint8_t header[HEADER_BYTES];
    pxf_text colours; /* the chunks PLTE and tRNS */
    pxf_text frame;   /* the PNG that is being gathered; empty outside a frame */
    pxf_rect place;
    uint8_t disposal;
    bool over;
    int32_t page;
} player;

static pxf_status fail_damaged(pxf_error *error)
{
    return pxf_fail_format(error, "damaged PNG: its frames are incomplete or do not fit");
}

static bool is(chunk found, const char *type)
{
    return memcmp(found.type, type, 4) == 0;
}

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

static pxf_status begin_frame(player *p, chunk control, pxf_error *error)
{
    const pxf_image *shape = &p->reader->info.shape;
    uint32_t box[4]; /* width, height, x, y */
    if (control.size != CONTROL_BYTES)
        return fail_damaged(error);
    for (size_t i = 0; i < PXF_COUNT(box); i++)
        box[i] = pxf_get_be(control.data + SEQUENCE + 4 * i, 4);
    if ((int64_t)box[0] + box[2] > shape->width || (int64_t)box[1] + box[3] > shape->height)
        return fail_damaged(error);
    p->place = (pxf_rect){(int32_t)box[2], (int32_t)box[3], (int32_t)box[0], (int32_t)box[1]};
    p->disposal = control.data[CONTROL_BYTES - 2];
    p->over = control.data[CONTROL_BYTES - 1];
    memcpy(p->header, control.data + SEQUENCE, 8);
    pxf_text_add(&p->frame, "\x89PNG\r\n\x1a\n");
    add_chunk(&p->frame, "IHDR", p->header, HEADER_BYTES);
    return PXF_OK;
}

static void draw_row(const player *p, const pxf_image *frame, const uint8_t *from, uint8_t *to)
{
    const pxf_layout_info *layout = pxf_layout_describe(frame->layout);
    size_t colours = (size_t)layout->colours;
    pxf_type type = frame->type;
    uint32_t max = (uint32_t)pxf_type_max(type);
    for (size_t x = 0; x < (size_t)frame->width; x++) {
        size_t in = x * (size_t)layout->channels, out = x * (colours + 1);
        double above = layout->alpha ? pxf_get_sample(from, in + colours, type) : max;
        double below = p->over ? pxf_get_sample(to, out + colours, type) * (1 - above / max) : 0;
        double share = below > 0 ? below / (above + below) : 0;
        for (size_t c = 0; c < colours; c++)
            pxf_put_sample(to, out + c, type,
                           (uint32_t)lrint(pxf_get_sample(from, in + c, type) * (1 - share) +
                                           pxf_get_sample(to, out + c, type) * share));
        pxf_put_sample(to, out + colours, type, (uint32_t)lrint(above + below));
    }
}

/* A frame before the wanted one leaves only what its disposal does. */
static pxf_status draw_frame(const player *p, pxf_reader *frame, pxf_error *error)
{
    const pxf_image *canvas = &p->reader->info.shape, *shape = &frame->info.shape;
    size_t stride = pxf_image_row_bytes(canvas), pixel = stride / (size_t)canvas->width;
    int disposal = p->page == p->reader->options.page ? DISPOSE_NONE : p->disposal;
    uint8_t *row;
    PXF_TRY(pxf_reader_allocate(frame, stride, "a row", &row, error));
    for (int32_t y = 0; y < shape->height; y++) {
        uint8_t *to = p->canvas + stride * (size_t)(p->place.y + y) + pixel * (size_t)p->place.x;
        PXF_TRY(pxf_reader_read(frame, row, (ptrdiff_t)stride, 1, error));
        if (disposal == DISPOSE_CLEAR)
            memset(to, 0, pixel * (size_t)shape->width);
        else if (disposal != DISPOSE_RESTORE)
            draw_row(p, shape, row, to);
    }
    return PXF_OK;
}

static pxf_status end_frame(player *p, pxf_error *error)
{
    add_chunk(&p->frame, "IEND", (const uint8_t *)"", 0);
    if (p->frame.failed || p->colours.failed)
        return pxf_fail_memory(error, "a frame");
    pxf_budget budget = {.limit = pxf_budget_left(p->reader->options.budget)};
    pxf_reader_options options = {.max_pixels = p->reader->options.max_pixels, .budget = &budget};
    pxf_input *input;
    pxf_reader *frame;
    PXF_TRY(pxf_input_open_memory(p->frame.data, p->frame.length, "a frame", &input, error));
    pxf_status status = pxf_reader_open(input, &options, &frame, error);
    if (status == PXF_OK)
        status = draw_frame(p, frame, error);
    pxf_reader_close(frame);
    pxf_input_close(input);
    pxf_text_free(&p->frame);
    p->page++;
    return status;
}

static void add_pixels(player *p, const uint8_t *data, size_t size)
{
    if (p->frame.length == SIGNATURE + HEAD + HEADER_BYTES + CRC)
        pxf_text_append(&p->frame, pxf_text_string(&p->colours), p->colours.length);
    add_chunk(&p->frame, "IDAT", data, size);
}

static pxf_status follow(player *p, chunk found, pxf_error *error)
{
    bool in_frame = p->frame.length > 0 || p->frame.failed;
    if (in_frame && (is(found, "fcTL") || is(found, "IEND")))
        PXF_TRY(end_frame(p, error));
    if (is(found, "fcTL"))
        return begin_frame(p, found, error);
    if (is(found, "PLTE") || is(found, "tRNS"))
        add_chunk(&p->colours, (const char *)found.type, found.data, found.size);
    else if (is(found, "IDAT") && !in_frame)
        p->page = 1;
    else if (is(found, "IDAT"))
        add_pixels(p, found.data, found.size);
    else if (is(found, "fdAT") && in_frame && found.size >= SEQUENCE)
        add_pixels(p, found.data + SEQUENCE, found.size - SEQUENCE);
    return PXF_OK;
}

/* The chunks after the wanted frame are only checked. */
static pxf_status play(player *p, const uint8_t *file, size_t size, pxf_error *error)
{
    int32_t wanted = p->reader->options.page;
    for (size_t at = SIGNATURE; size - at >= HEAD + CRC;) {
        chunk found = {file + at + 4, file + at + HEAD, pxf_get_be(file + at, 4)};
        if (found.size > size - at - HEAD - CRC)
            break;
        if (pxf_get_be(found.data + found.size, 4) != pxf_crc32(0, found.type, found.size + 4))
            return pxf_fail_format(error, "damaged PNG: CRC error");
        if (p->page <= wanted)
            PXF_TRY(follow(p, found, error));
        if (is(found, "IEND"))
            return p->page > wanted ? PXF_OK : fail_damaged(error);
        at += HEAD + found.size + CRC;
    }
    return pxf_fail_format(error, "the file is truncated");
}

pxf_status pxf_png_frames_draw(pxf_reader *reader, uint8_t *rows, int32_t first, int32_t count,
                               pxf_error *error)
{
    (void)first, (void)count;
    uint64_t size = (uint64_t)pxf_input_size(reader->input);
    uint8_t *file;
    PXF_TRY(pxf_reader_allocate(reader, size, "an animated PNG", &file, error));
    PXF_TRY(pxf_input_read_at(reader->input, 0, file, size, error));
    player p = {.reader = reader, .canvas = memset(rows, 0, pxf_image_bytes(&reader->info.shape))};
    if (memcmp(file + SIGNATURE + 4, "IHDR", 4) != 0)
        return fail_damaged(error);
    memcpy(p.header, file + SIGNATURE + HEAD, HEADER_BYTES);
    pxf_status status = play(&p, file, size, error);
    pxf_text_free(&p.colours);
    pxf_text_free(&p.frame);
    return status;
}
