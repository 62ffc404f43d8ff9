/* What a GIF says beside its frames: the loop count, comments, XMP and other programs' data. */
#include "formats/bytes.h"
#include "formats/modules/gif.h"

static pxf_status write_extension(pxf_output *output, uint8_t label, const void *bytes, size_t size,
                                  pxf_error *error)
{
    PXF_TRY(pxf_output_write(output, (uint8_t[]){PXF_GIF_EXTENSION, label}, 2, error));
    return pxf_output_write(output, bytes, size, error);
}

/* The number counts the plays after the first, and a file without it is played once. */
static pxf_status write_loop(pxf_output *output, int64_t plays, pxf_error *error)
{
    uint8_t series[] = PXF_GIF_LOOP "\3\1\0\0";
    pxf_put_number(series + PXF_GIF_NAME_BYTES + 2, 2, false, plays ? (uint64_t)plays - 1 : 0);
    return write_extension(output, PXF_GIF_APPLICATION, series, sizeof series, error);
}

static pxf_status write_comment(pxf_output *output, pxf_blob text, pxf_error *error)
{
    PXF_TRY(write_extension(output, PXF_GIF_COMMENT, "", 0, error));
    for (size_t at = 0; at < text.size; at += UINT8_MAX) {
        uint8_t size = (uint8_t)PXF_MIN(text.size - at, UINT8_MAX);
        PXF_TRY(pxf_output_write(output, &size, 1, error));
        PXF_TRY(pxf_output_write(output, text.data + at, size, error));
    }
    return pxf_output_write(output, "", 1, error);
}

static pxf_status write_xmp(pxf_output *output, pxf_blob xmp, pxf_error *error)
{
    uint8_t ramp[PXF_GIF_XMP_RAMP] = {1};
    for (int i = 0; i <= UINT8_MAX; i++)
        ramp[1 + i] = (uint8_t)(UINT8_MAX - i);
    PXF_TRY(write_extension(output, PXF_GIF_APPLICATION, PXF_GIF_XMP, PXF_GIF_NAME_BYTES, error));
    PXF_TRY(pxf_output_write(output, xmp.data, xmp.size, error));
    return pxf_output_write(output, ramp, sizeof ramp, error);
}

pxf_status pxf_gif_extensions_write(pxf_writer *writer, pxf_error *error)
{
    const pxf_inventory *inventory = &writer->metadata.inventory;
    pxf_blob xmp = writer->metadata.xmp;
    if (writer->options.timing && writer->timing.plays != 1)
        PXF_TRY(write_loop(writer->output, writer->timing.plays, error));
    while (xmp.size > 0 && xmp.data[xmp.size - 1] == 0)
        xmp.size--;
    /* A zero byte would end the extension for readers that take it for sub-blocks. */
    if (xmp.size > 0 && !memchr(xmp.data, 0, xmp.size)) {
        PXF_TRY(write_xmp(writer->output, xmp, error));
        pxf_inventory_settle(inventory, PXF_PART_XMP, PXF_PART_KEPT);
    }
    for (pxf_part *part = NULL; (part = pxf_inventory_next(inventory, NULL, part));)
        if (part->kind == PXF_PART_TEXT && !part->key) {
            PXF_TRY(write_comment(writer->output, part->data, error));
            part->fate = PXF_PART_KEPT;
        }
    for (pxf_part *part = NULL; (part = pxf_inventory_next(inventory, "gif", part));) {
        PXF_TRY(write_extension(writer->output, (uint8_t)part->code, part->data.data,
                                part->data.size, error));
        part->fate = PXF_PART_KEPT;
    }
    return PXF_OK;
}
