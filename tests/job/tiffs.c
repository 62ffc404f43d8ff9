#include "job/tiffs.h"

#include "formats/bytes.h"

/* Appends the pixels and the directory, and returns where that begins. */
static uint32_t add_page(pxf_text *file, const tiff_page *page, uint32_t below)
{
    pxf_arena arena = {0};
    pxf_ifd ifd = {.arena = &arena};
    size_t size = page->pixels ? page->size : (size_t)page->width * page->height;
    uint32_t planes = PXF_MAX(page->planes, 1), offsets[8], sizes[8];
    for (uint32_t i = 0; i < planes; i++) {
        sizes[i] = (uint32_t)size / planes;
        offsets[i] = (uint32_t)file->length + i * sizes[i];
    }
    pxf_text_append(file, page->pixels ? page->pixels : test_keep(size), size);
    pxf_text_append(file, "", file->length % 2);
    for (const tiff_tag *tag = page->tags; tag && tag->tag; tag++)
        pxf_ifd_add(&ifd, (pxf_tag)tag->tag, tag->type, tag->count, tag->values);
    pxf_ifd_add_long(&ifd, PXF_TAG_WIDTH, page->width);
    pxf_ifd_add_long(&ifd, PXF_TAG_HEIGHT, page->height);
    pxf_ifd_add_shorts(&ifd, PXF_TAG_BITS, 1, 8);
    pxf_ifd_add_shorts(&ifd, PXF_TAG_PHOTOMETRIC, 1, 1);
    pxf_ifd_add(&ifd, PXF_TAG_STRIP_OFFSETS, PXF_IFD_LONG, planes, offsets);
    pxf_ifd_add(&ifd, PXF_TAG_STRIP_SIZES, PXF_IFD_LONG, planes, sizes);
    pxf_ifd_add(&ifd, PXF_TAG_SUBDIRECTORIES, PXF_IFD_LONG, below != 0, &below);
    uint32_t position = (uint32_t)file->length;
    pxf_ifd_write(&ifd, file, false, 0);
    pxf_arena_free(&arena);
    return position;
}

void tiff_write(const char *name, tiff_page first, const tiff_page *second)
{
    pxf_text text = {0};
    pxf_ifd_write_header(&text, false, 0);
    uint32_t other = second ? add_page(&text, second, 0) : 0;
    uint32_t start = add_page(&text, &first, second && second->below ? other : 0);
    uint8_t *bytes = (uint8_t *)text.data;
    pxf_ifd_file file = {.blob = {bytes, text.length}};
    pxf_put_number(bytes + 4, 4, PXF_HOST_BIG_ENDIAN, start);
    test_require(pxf_ifd_open(&file));
    if (second && !second->below)
        pxf_put_number(bytes + pxf_ifd_link(&file, start), 4, PXF_HOST_BIG_ENDIAN, other);
    const char *path = test_write_file(test_temp_path("%s", name), bytes, text.length);
    pxf_text_free(&text);
    pxf_file_summary summary;
    if (pxf_file_describe(path, NULL, &summary, &test_error) == PXF_ERROR_UNSUPPORTED)
        test_missing(test_error.message);
}

static pxf_blob read_whole(const char *name)
{
    pxf_blob bytes;
    bytes.data = (const uint8_t *)test_read_file(test_temp_path("%s", name), &bytes.size);
    return bytes;
}

const void *tiff_values(const char *name, uint16_t tag)
{
    pxf_ifd_file file = {.blob = read_whole(name)};
    pxf_ifd_entry entry;
    test_require(pxf_ifd_open(&file));
    if (!pxf_ifd_find(&file, file.first, (pxf_tag)tag, &entry))
        return NULL;
    return memcpy(test_keep(entry.size + 1), file.blob.data + entry.position, entry.size);
}

double tiff_value(const char *name, uint16_t tag)
{
    pxf_ifd_file file = {.blob = read_whole(name)};
    test_require(pxf_ifd_open(&file));
    return pxf_ifd_value(&file, file.first, (pxf_tag)tag);
}

pxf_blob npy_samples(const char *name)
{
    pxf_blob file = read_whole(name);
    size_t start = 10 + pxf_get_le(file.data + 8, 2);
    return (pxf_blob){file.data + start, file.size - start};
}
