#include "formats/exif.h"

#include "formats/bytes.h"

void pxf_exif_read_directory(const pxf_ifd_file *file, uint64_t directory, pxf_metadata *metadata)
{
    double orientation = pxf_ifd_value(file, directory, PXF_TAG_ORIENTATION);
    if (metadata->orientation == 0 && orientation <= 8)
        metadata->orientation = (int32_t)orientation;
    double unit = pxf_ifd_value(file, directory, PXF_TAG_RESOLUTION_UNIT);
    if (metadata->dpi_x == 0 && unit != 1) {
        double to_inches = unit == 3 ? 2.54 : 1;
        metadata->dpi_x = to_inches * pxf_ifd_value(file, directory, PXF_TAG_RESOLUTION_X);
        metadata->dpi_y = to_inches * pxf_ifd_value(file, directory, PXF_TAG_RESOLUTION_Y);
    }
}

void pxf_exif_read(pxf_metadata *metadata)
{
    /* Some programs write JPEG's prefix into other formats too. */
    if (metadata->exif.size >= 6 && memcmp(metadata->exif.data, "Exif\0\0", 6) == 0)
        metadata->exif = (pxf_blob){metadata->exif.data + 6, metadata->exif.size - 6};
    pxf_ifd_file file = {.blob = metadata->exif};
    if (!pxf_ifd_open(&file)) {
        metadata->exif = (pxf_blob){0};
        return;
    }
    pxf_exif_read_directory(&file, file.first, metadata);
}

static pxf_blob take_text(pxf_text *text, pxf_arena *arena)
{
    arena->failed |= text->failed;
    pxf_blob blob = {pxf_arena_copy(arena, text->data, text->length, 1), text->length};
    pxf_text_free(text);
    return blob;
}

pxf_blob pxf_exif_with_resolution(const pxf_metadata *metadata, pxf_arena *arena)
{
    pxf_ifd_file file = {.blob = metadata->exif};
    bool exists = pxf_ifd_open(&file);
    if (metadata->dpi_x == 0 ||
        (exists && pxf_ifd_value(&file, file.first, PXF_TAG_RESOLUTION_X) > 0))
        return metadata->exif;
    pxf_ifd ifd = {.arena = arena};
    pxf_ifd_add_resolution(&ifd, metadata);
    if (exists)
        pxf_ifd_add_description(&ifd, &file, file.first);
    return pxf_ifd_blob(&ifd);
}

/* Values change where they lie, since makers' notes hold positions that a rewrite would break. */
typedef struct editor {
    pxf_ifd_file file;
    uint8_t *bytes;
} editor;

static void set_integer(const editor *exif, uint64_t directory, pxf_tag tag, uint32_t value)
{
    pxf_ifd_entry entry;
    if (!pxf_ifd_find(&exif->file, directory, tag, &entry) || entry.count != 1 ||
        (entry.type != PXF_IFD_SHORT && entry.type != PXF_IFD_LONG))
        return;
    if (value > UINT16_MAX && !exif->file.big_tiff) {
        /* The type lies six bytes before a value that fits in its entry. */
        pxf_put_number(exif->bytes + entry.position - 6, 2, exif->file.big_endian, PXF_IFD_LONG);
        entry.size = 4;
    }
    pxf_put_number(exif->bytes + entry.position, (int)entry.size, exif->file.big_endian, value);
}

static void swap_resolutions(const editor *exif)
{
    pxf_ifd_entry x, y;
    uint8_t kept[8];
    if (!pxf_ifd_find(&exif->file, exif->file.first, PXF_TAG_RESOLUTION_X, &x) ||
        !pxf_ifd_find(&exif->file, exif->file.first, PXF_TAG_RESOLUTION_Y, &y) ||
        x.size != sizeof kept || y.size != sizeof kept)
        return;
    memcpy(kept, exif->bytes + x.position, sizeof kept);
    memmove(exif->bytes + x.position, exif->bytes + y.position, sizeof kept);
    memcpy(exif->bytes + y.position, kept, sizeof kept);
}

/* Returns the size that is left. */
static size_t drop_thumbnail(const editor *exif)
{
    size_t size = exif->file.blob.size;
    int word = exif->file.big_tiff ? 8 : 4;
    uint64_t link = pxf_ifd_link(&exif->file, exif->file.first);
    uint64_t second = pxf_ifd_number(&exif->file, link, word);
    if (second == 0)
        return size;
    uint64_t start = (uint64_t)pxf_ifd_value(&exif->file, second, PXF_TAG_THUMBNAIL);
    uint64_t length = (uint64_t)pxf_ifd_value(&exif->file, second, PXF_TAG_THUMBNAIL_SIZE);
    memset(exif->bytes + link, 0, (size_t)word);
    if (pxf_ifd_number(&exif->file, start, 2) != (exif->file.big_endian ? 0xffd8 : 0xd8ff))
        return size;
    if (length >= size - start)
        return (size_t)start;
    memset(exif->bytes + start, 0, (size_t)length);
    return size;
}

pxf_blob pxf_exif_upright(const pxf_metadata *metadata, const pxf_image *shape, pxf_arena *arena)
{
    editor exif = {.file.blob = metadata->exif};
    if (!pxf_ifd_open(&exif.file) ||
        !(exif.bytes = pxf_arena_copy(arena, metadata->exif.data, metadata->exif.size, 1)))
        return (pxf_blob){0};
    uint64_t first = exif.file.first;
    uint64_t details = (uint64_t)pxf_ifd_value(&exif.file, first, PXF_TAG_EXIF);
    set_integer(&exif, first, PXF_TAG_ORIENTATION, 1);
    set_integer(&exif, first, PXF_TAG_WIDTH, (uint32_t)shape->width);
    set_integer(&exif, first, PXF_TAG_HEIGHT, (uint32_t)shape->height);
    set_integer(&exif, details, PXF_TAG_EXIF_WIDTH, (uint32_t)shape->width);
    set_integer(&exif, details, PXF_TAG_EXIF_HEIGHT, (uint32_t)shape->height);
    if (metadata->orientation >= 5)
        swap_resolutions(&exif);
    return (pxf_blob){exif.bytes, drop_thumbnail(&exif)};
}

/* The length of `name="`, `name='` or `name>` if the text starts so and a digit follows; else 0. */
static size_t match_property(const char *text, size_t size, const char *name)
{
    size_t length = strlen(name);
    if (size < length + 3 || memcmp(text, name, length) != 0)
        return 0;
    if (text[length] != '>' && text[length] != '=')
        return 0;
    length += text[length] == '>' ? 1 : 2;
    return text[length] >= '0' && text[length] <= '9' ? length : 0;
}

pxf_blob pxf_xmp_upright(pxf_blob xmp, const pxf_image *shape, pxf_arena *arena)
{
    const struct {
        const char *name;
        int32_t value;
    } properties[] = {{"tiff:Orientation", 1},
                      {"tiff:ImageWidth", shape->width},
                      {"tiff:ImageLength", shape->height},
                      {"exif:PixelXDimension", shape->width},
                      {"exif:PixelYDimension", shape->height}};
    if (xmp.size == 0)
        return xmp;
    const char *text = (const char *)xmp.data;
    pxf_text edited = {0};
    size_t copied = 0;
    for (size_t at = 4; at < xmp.size; at++)
        for (size_t i = 0; i < PXF_COUNT(properties) && text[at] == ':' && at - 4 >= copied; i++) {
            size_t length = match_property(text + at - 4, xmp.size - at + 4, properties[i].name);
            if (length == 0)
                continue;
            pxf_text_append(&edited, text + copied, at - 4 + length - copied);
            pxf_text_printf(&edited, "%d", properties[i].value);
            copied = at - 4 + length;
            while (copied < xmp.size && text[copied] >= '0' && text[copied] <= '9')
                copied++;
        }
    pxf_text_append(&edited, text + copied, xmp.size - copied);
    return take_text(&edited, arena);
}
