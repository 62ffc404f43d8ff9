/* Writes WebP. */
#include "formats/bytes.h"
#include "formats/modules/webp.h"

#include <string.h>
#include <webp/encode.h>
#include <webp/mux.h>

enum { LOSSLESS_QUALITY = 100, CHUNK_HEAD = 8 };

/* What libwebp holds beside our rows, in bytes for each pixel at most. */
enum { ENCODER_BYTES = 12, LOSSLESS_ENCODER_BYTES = 40 };

static bool is_lossless(const pxf_writer *writer)
{
    return writer->options.lossless || writer->options.quality == LOSSLESS_QUALITY;
}

static void mark_metadata(const pxf_writer *writer)
{
    const pxf_metadata *metadata = &writer->metadata;
    if (metadata->icc.size)
        pxf_writer_kept(writer, PXF_PART_ICC);
    if (metadata->xmp.size)
        pxf_writer_kept(writer, PXF_PART_XMP);
    if (metadata->exif.size) {
        pxf_writer_kept(writer, PXF_PART_EXIF);
        pxf_writer_kept(writer, PXF_PART_RESOLUTION);
    }
    for (pxf_part *part = NULL; (part = pxf_inventory_next(&metadata->inventory, "webp", part));)
        part->fate = PXF_PART_KEPT;
}

static pxf_status open_writer(pxf_writer *writer, pxf_error *error)
{
    mark_metadata(writer);
    writer->strip_rows = writer->shape.height;
    return pxf_budget_take(writer->options.budget,
                           (uint64_t)writer->shape.width * (uint64_t)writer->shape.height *
                               (is_lossless(writer) ? LOSSLESS_ENCODER_BYTES : ENCODER_BYTES),
                           "a WebP is encoded whole, which", error);
}

static int append_bytes(const uint8_t *bytes, size_t size, const WebPPicture *picture)
{
    pxf_strip *strip = picture->custom_ptr;
    if (size > strip->capacity - strip->size &&
        pxf_strip_reserve(strip, 2 * (strip->size + size), NULL) != PXF_OK)
        return 0;
    if (size > 0)
        memcpy(strip->bytes + strip->size, bytes, size);
    strip->size += size;
    return 1;
}

pxf_status pxf_webp_encode(const pxf_writer *writer, const pxf_image *image, bool exact,
                           pxf_strip *coded, pxf_error *error)
{
    WebPConfig config;
    WebPPicture picture;
    if (!WebPConfigInit(&config) || !WebPPictureInit(&picture))
        return pxf_fail(error, PXF_ERROR_UNSUPPORTED,
                        "libwebp is not the version it was built for");
    config.lossless = config.exact = picture.use_argb = exact || is_lossless(writer);
    /* For lossless coding it is the effort instead. */
    config.quality = config.lossless ? 50 : (float)writer->options.quality;
    picture.width = image->width;
    picture.height = image->height;
    picture.writer = append_bytes;
    picture.custom_ptr = coded;
    coded->size = 0;
    bool done = (image->layout == PXF_RGBA ? WebPPictureImportRGBA : WebPPictureImportRGB)(
                    &picture, image->data, (int)image->stride) &&
                WebPEncode(&config, &picture);
    WebPEncodingError cause = picture.error_code;
    WebPPictureFree(&picture);
    if (cause >= VP8_ENC_ERROR_PARTITION0_OVERFLOW && cause != VP8_ENC_ERROR_BAD_WRITE)
        return pxf_fail(error, PXF_ERROR_LIMIT,
                        "too much detail for WebP: lower the quality or the size");
    return done ? PXF_OK : pxf_fail_memory(error, "the WebP encoder");
}

static pxf_status pack_webp(const pxf_writer *writer, pxf_strip *strip, pxf_error *error)
{
    pxf_image image = writer->shape;
    image.data = (void *)strip->rows;
    image.stride = strip->stride;
    return pxf_webp_encode(writer, &image, false, strip, error);
}

static bool set_chunk(WebPMux *parts, const char *name, pxf_blob blob)
{
    return blob.size == 0 ||
           WebPMuxSetChunk(parts, name, &(WebPData){blob.data, blob.size}, 0) == WEBP_MUX_OK;
}

/* The next of the source's other chunks that is to be written. */
static const pxf_part *next_chunk(const pxf_writer *writer, const pxf_part *previous)
{
    return pxf_inventory_next_kept(&writer->metadata.inventory, "webp", previous);
}

static pxf_status write_chunk(pxf_output *output, const char *name, size_t size, pxf_blob data,
                              pxf_error *error)
{
    uint8_t head[CHUNK_HEAD];
    memcpy(head, name, 4);
    pxf_put_number(head + 4, 4, false, size);
    PXF_TRY(pxf_output_write(output, head, sizeof head, error));
    PXF_TRY(pxf_output_write(output, data.data, data.size, error));
    return pxf_output_write(output, "", data.size % 2, error);
}

/* libwebp takes only one chunk that it does not know, so those after `first` are added here. */
static pxf_status write_riff(pxf_writer *writer, WebPData file, const pxf_part *first,
                             pxf_error *error)
{
    pxf_blob body = {file.bytes + CHUNK_HEAD, file.size - CHUNK_HEAD};
    size_t size = body.size;
    for (const pxf_part *part = first; part && (part = next_chunk(writer, part));)
        size += CHUNK_HEAD + part->data.size + part->data.size % 2;
    PXF_TRY(write_chunk(writer->output, "RIFF", size, body, error));
    for (const pxf_part *part = first; part && (part = next_chunk(writer, part));)
        PXF_TRY(write_chunk(writer->output, part->key, part->data.size, part->data, error));
    return PXF_OK;
}

pxf_status pxf_webp_write_file(pxf_writer *writer, WebPMux *parts, pxf_error *error)
{
    WebPData file = {0};
    const pxf_part *first = next_chunk(writer, NULL);
    bool joined = set_chunk(parts, "ICCP", writer->metadata.icc) &&
                  set_chunk(parts, "EXIF", writer->metadata.exif) &&
                  set_chunk(parts, "XMP ", writer->metadata.xmp) &&
                  (!first || set_chunk(parts, first->key, first->data)) &&
                  WebPMuxAssemble(parts, &file) == WEBP_MUX_OK;
    pxf_status status =
        joined ? write_riff(writer, file, first, error) : pxf_fail_memory(error, "the WebP file");
    WebPDataClear(&file);
    return status;
}

static pxf_status emit_webp(pxf_writer *writer, const pxf_strip *strip, pxf_error *error)
{
    WebPMux *parts = WebPMuxCreate(&(WebPData){strip->bytes, strip->size}, 0);
    pxf_status status =
        parts ? pxf_webp_write_file(writer, parts, error) : pxf_fail_memory(error, "the WebP file");
    WebPMuxDelete(parts);
    return status;
}

const pxf_encoder pxf_webp_encoder = {.open = open_writer,
                                      .pack = pack_webp,
                                      .emit = emit_webp,
                                      .animated = &pxf_webp_frames_encoder};
