/* What a GIF says beside its frames: the loop count, comments, XMP and other programs' data. */
#include "formats/bytes.h"
#include "formats/comments.h"
#include "formats/modules/gif.h"

static void add_bytes(pxf_text *blocks, const void *bytes, size_t size)
{
    pxf_text_append(blocks, bytes, size);
}

static void begin_extension(pxf_text *blocks, uint8_t label)
{
    add_bytes(blocks, (uint8_t[]){PXF_GIF_EXTENSION, label}, 2);
}

/* The number counts the plays after the first, and a file without it is played once. */
static void add_loop(pxf_text *blocks, int64_t plays)
{
    uint8_t series[] = PXF_GIF_LOOP "\3\1\0\0";
    pxf_put_number(series + PXF_GIF_NAME_BYTES + 2, 2, false, plays ? (uint64_t)plays - 1 : 0);
    begin_extension(blocks, PXF_GIF_APPLICATION);
    add_bytes(blocks, series, sizeof series);
}

static void add_comment(pxf_text *blocks, pxf_blob text)
{
    begin_extension(blocks, PXF_GIF_COMMENT);
    for (size_t at = 0; at < text.size; at += UINT8_MAX) {
        uint8_t size = (uint8_t)PXF_MIN(text.size - at, UINT8_MAX);
        add_bytes(blocks, &size, 1);
        add_bytes(blocks, text.data + at, size);
    }
    add_bytes(blocks, "", 1);
}

static void add_xmp(pxf_text *blocks, pxf_blob xmp)
{
    uint8_t ramp[PXF_GIF_XMP_RAMP] = {1};
    for (int i = 0; i <= UINT8_MAX; i++)
        ramp[1 + i] = (uint8_t)(UINT8_MAX - i);
    begin_extension(blocks, PXF_GIF_APPLICATION);
    add_bytes(blocks, PXF_GIF_XMP, PXF_GIF_NAME_BYTES);
    add_bytes(blocks, xmp.data, xmp.size);
    add_bytes(blocks, ramp, sizeof ramp);
}

void pxf_gif_extensions_gather(const pxf_writer *writer, pxf_text *blocks)
{
    const pxf_inventory *inventory = &writer->metadata.inventory;
    pxf_blob xmp = writer->metadata.xmp;
    if (writer->options.timing && writer->timing.plays != 1)
        add_loop(blocks, writer->timing.plays);
    while (xmp.size > 0 && xmp.data[xmp.size - 1] == 0)
        xmp.size--;
    /* A zero byte would end the extension for readers that take it for sub-blocks. */
    if (xmp.size > 0 && !memchr(xmp.data, 0, xmp.size)) {
        add_xmp(blocks, xmp);
        pxf_writer_kept(writer, PXF_PART_XMP);
    }
    for (pxf_part *part = NULL; (part = pxf_comment_next(writer, "gif", part));)
        if (!part->key) {
            add_comment(blocks, part->data);
            part->fate = PXF_PART_KEPT;
        }
    for (pxf_part *part = NULL; (part = pxf_inventory_next(inventory, "gif", part));) {
        begin_extension(blocks, (uint8_t)part->code);
        add_bytes(blocks, part->data.data, part->data.size);
        part->fate = PXF_PART_KEPT;
    }
}
