/* Writing GIF. A frame waits for the next, which decides how it is disposed of. */
#include "formats/aspect.h"
#include "formats/bytes.h"
#include "formats/modules/gif_frames.h"

#include <gif_lib.h>

enum { HALF_OPAQUE = 128 };

typedef struct gif_writer {
    pxf_gif_framer framer;
    GifFileType *gif;
    pxf_text extensions;
    uint32_t *before, *waiting, *newest; /* a still picture has the second alone */
    int32_t delay;                       /* of the one that waits */
    bool starts_bare;                    /* the first frame has transparent pixels */
    bool lost_alpha, ended;
    pxf_error output_failure;
} gif_writer;

static int write_bytes(GifFileType *gif, const GifByteType *bytes, int size)
{
    pxf_writer *writer = gif->UserData;
    gif_writer *self = writer->state;
    return self->ended || pxf_output_write(writer->output, bytes, (size_t)size,
                                           &self->output_failure) == PXF_OK
               ? size
               : 0;
}

static pxf_status judge(const gif_writer *self, int result, pxf_error *error)
{
    if (self->output_failure.status != PXF_OK)
        return pxf_fail(error, self->output_failure.status, "%s", self->output_failure.message);
    return result == GIF_OK ? PXF_OK : pxf_fail_memory(error, "the GIF encoder");
}

static GifByteType aspect_byte(pxf_writer *writer)
{
    double ratio = pxf_aspect_take(writer);
    double byte = ratio * PXF_GIF_ASPECT_UNIT - PXF_GIF_ASPECT_BIAS + 0.5;
    if (byte >= 1 && byte < UINT8_MAX + 1)
        return ratio == 1 ? 0 : (GifByteType)byte;
    pxf_inventory_add(&writer->metadata.inventory, &writer->arena, (pxf_part){.kind = PXF_PART_TAG},
                      "so extreme a pixel aspect");
    return 0;
}

static pxf_status open_gif(pxf_writer *writer, pxf_error *error)
{
    gif_writer *self = writer->state;
    pxf_gif_framer *framer = &self->framer;
    bool moves = writer->options.timing;
    size_t pixels = (size_t)writer->shape.width * (size_t)writer->shape.height;
    uint32_t **pictures[] = {&self->waiting, &self->before, &self->newest, &framer->shown};
    size_t count = moves ? PXF_COUNT(pictures) : 1;
    PXF_TRY(pxf_budget_take(writer->options.budget, pixels * (1 + count * sizeof(uint32_t)),
                            "a GIF's frames are encoded whole, which", error));
    for (size_t i = 0; i < count; i++)
        *pictures[i] = pxf_arena_alloc(&writer->arena, pixels, sizeof(uint32_t));
    framer->width = writer->shape.width;
    framer->height = writer->shape.height;
    framer->indices = pxf_arena_alloc(&writer->arena, pixels, 1);
    framer->errors =
        pxf_arena_alloc(&writer->arena, 2 * ((size_t)framer->width + 2), sizeof *framer->errors);
    framer->declares_alpha = moves && writer->shape.layout == PXF_RGBA;
    writer->timing.ticks_per_second = PXF_GIF_TICKS;
    writer->timing.plays = PXF_MIN(writer->timing.plays, UINT16_MAX + 1);
    writer->longest_delay = UINT16_MAX;
    pxf_gif_extensions_gather(writer, &self->extensions);
    int code;
    if (writer->arena.failed || self->extensions.failed ||
        !(self->gif = EGifOpen(writer, write_bytes, &code)))
        return pxf_fail_memory(error, "the GIF encoder");
    EGifSetGifVersion(self->gif, true);
    self->gif->AspectByte = aspect_byte(writer);
    return PXF_OK;
}

/* Returns whether any pixel is transparent. */
static bool take_rows(const pxf_writer *writer, const uint8_t *rows, ptrdiff_t stride,
                      int32_t count, uint32_t *to)
{
    gif_writer *self = writer->state;
    size_t channels = writer->shape.layout == PXF_RGBA ? 4 : 3;
    bool bare = false, partial = false;
    for (int32_t y = 0; y < count; y++) {
        const uint8_t *pixel = rows + y * stride;
        for (int32_t x = 0; x < writer->shape.width; x++, pixel += channels) {
            uint8_t alpha = channels == 4 ? pixel[3] : UINT8_MAX;
            bare |= alpha < HALF_OPAQUE;
            partial |= alpha != 0 && alpha != UINT8_MAX;
            *to++ = alpha < HALF_OPAQUE ? 0 : PXF_GIF_SOLID | pxf_get_be(pixel, 3);
        }
    }
    self->lost_alpha |= partial;
    return bare;
}

/* The global table has room for a transparent index, which a later frame may need. */
static ColorMapObject colour_map(const pxf_gif_framer *framer, GifColorType *colours)
{
    const pxf_palette *palette = &framer->palette;
    bool spare =
        framer->frame.transparent != PXF_GIF_OPAQUE || (framer->uses_global && framer->shown);
    int bits = GifBitSize(PXF_MIN(palette->count + spare, PXF_PALETTE_MOST));
    for (int32_t i = 0; i < palette->count; i++)
        colours[i] = (GifColorType){(GifByteType)pxf_colour_channel(palette->colours[i], 0),
                                    (GifByteType)pxf_colour_channel(palette->colours[i], 1),
                                    (GifByteType)pxf_colour_channel(palette->colours[i], 2)};
    return (ColorMapObject){.ColorCount = 1 << bits, .BitsPerPixel = bits, .Colors = colours};
}

static int put_frame(gif_writer *self, const ColorMapObject *map, bool interlaced)
{
    const pxf_gif_framer *framer = &self->framer;
    const pxf_gif_frame *frame = &framer->frame;
    pxf_rect place = frame->place;
    GraphicsControlBlock control = {
        .DisposalMode = frame->disposal == PXF_DISPOSE_CLEAR ? DISPOSE_BACKGROUND : DISPOSE_DO_NOT,
        .DelayTime = self->delay,
        .TransparentColor = frame->transparent};
    GifByteType fields[4];
    int size = (int)EGifGCBToExtension(&control, fields);
    /* giflib forgets to free the last frame's table when this one has none. */
    GifFreeMapObject(self->gif->Image.ColorMap);
    self->gif->Image.ColorMap = NULL;
    bool done = EGifPutExtension(self->gif, PXF_GIF_CONTROL, size, fields) == GIF_OK &&
                EGifPutImageDesc(self->gif, place.x, place.y, place.width, place.height, interlaced,
                                 framer->uses_global ? NULL : map) == GIF_OK;
    for (int32_t y = 0; done && y >= 0; y = pxf_gif_next_row(y, place.height, interlaced))
        done =
            EGifPutLine(self->gif,
                        framer->indices + (size_t)(place.y + y) * (size_t)framer->width + place.x,
                        place.width) == GIF_OK;
    return done ? GIF_OK : GIF_ERROR;
}

static pxf_status write_waiting(pxf_writer *writer, const uint32_t *next, pxf_error *error)
{
    gif_writer *self = writer->state;
    pxf_gif_framer *framer = &self->framer;
    GifColorType colours[PXF_PALETTE_MOST] = {0};
    pxf_gif_frame_make(framer, self->before, self->waiting, next);
    if (writer->options.lossless && (framer->approximated || self->lost_alpha))
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "GIF has 256 colours in a frame and no partial transparency, so this "
                        "cannot be written without loss; PNG, WebP and JPEG XL can");
    ColorMapObject map = colour_map(framer, colours);
    if (framer->frames == 1) {
        int background = PXF_MAX(framer->frame.transparent, 0);
        PXF_TRY(judge(
            self, EGifPutScreenDesc(self->gif, framer->width, framer->height, 8, background, &map),
            error));
        PXF_TRY(pxf_output_write(writer->output, self->extensions.data, self->extensions.length,
                                 error));
    }
    return judge(self, put_frame(self, &map, writer->options.progressive), error);
}

static pxf_status add_frame(pxf_writer *writer, const pxf_image *frame, int64_t delay,
                            pxf_error *error)
{
    gif_writer *self = writer->state;
    uint32_t *newest = self->newest;
    bool bare = take_rows(writer, frame->data, frame->stride, frame->height, newest);
    if (writer->frames == 0)
        self->starts_bare = bare;
    else
        PXF_TRY(write_waiting(writer, newest, error));
    self->newest = self->before;
    self->before = self->waiting;
    self->waiting = newest;
    self->delay = (int32_t)delay;
    return PXF_OK;
}

static pxf_status pack_nothing(const pxf_writer *writer, pxf_strip *strip, pxf_error *error)
{
    (void)writer, (void)strip, (void)error;
    return PXF_OK;
}

/* The palette depends on every row, so they are only gathered. */
static pxf_status gather(pxf_writer *writer, const pxf_strip *strip, pxf_error *error)
{
    (void)error;
    gif_writer *self = writer->state;
    take_rows(writer, strip->rows, strip->stride, strip->count,
              self->waiting + (size_t)strip->first * (size_t)writer->shape.width);
    return PXF_OK;
}

static pxf_status finish_gif(pxf_writer *writer, pxf_error *error)
{
    gif_writer *self = writer->state;
    size_t pixels = (size_t)writer->shape.width * (size_t)writer->shape.height;
    /* Not every player clears the screen before it starts again. */
    const uint32_t *next =
        self->starts_bare ? memset(self->newest, 0, pixels * sizeof *self->newest) : NULL;
    PXF_TRY(write_waiting(writer, next, error));
    /* What only the chain has made is no content of the original. */
    pxf_part soft = {.kind = writer->options.source_keyed ? PXF_PART_TAG : PXF_PART_PRECISION};
    if (self->lost_alpha)
        pxf_inventory_add(&writer->metadata.inventory, &writer->arena, soft,
                          "partial transparency");
    return pxf_output_write(writer->output, &(uint8_t){PXF_GIF_TRAILER}, 1, error);
}

static void close_gif(pxf_writer *writer)
{
    gif_writer *self = writer->state;
    self->ended = true; /* giflib would add a trailer, even to a file that has failed */
    if (self->gif)
        EGifCloseFile(self->gif, NULL);
    pxf_text_free(&self->extensions);
}

static const pxf_encoder animated = {sizeof(gif_writer), open_gif, .add_frame = add_frame,
                                     .finish = finish_gif, .close = close_gif};

const pxf_encoder pxf_gif_encoder = {sizeof(gif_writer), open_gif,  pack_nothing,         gather,
                                     finish_gif,         close_gif, .animated = &animated};
