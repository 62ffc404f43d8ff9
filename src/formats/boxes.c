#include "formats/boxes.h"

#include "base/error.h"

pxf_box_fields pxf_fields_take(pxf_box_fields *fields, uint64_t size)
{
    if (size > fields->size) {
        *fields = (pxf_box_fields){.overrun = true};
        return *fields;
    }
    pxf_box_fields taken = {fields->data, (size_t)size, false};
    if (size > 0)
        fields->data += size;
    fields->size -= (size_t)size;
    return taken;
}

uint64_t pxf_fields_number(pxf_box_fields *fields, int size)
{
    pxf_box_fields taken = pxf_fields_take(fields, (uint64_t)size);
    return pxf_get_number(taken.data, (int)taken.size, true);
}

const char *pxf_fields_string(pxf_box_fields *fields)
{
    const uint8_t *end = fields->size ? memchr(fields->data, 0, fields->size) : NULL;
    if (!end)
        return "";
    return (const char *)pxf_fields_take(fields, (uint64_t)(end - fields->data) + 1).data;
}

pxf_fourcc pxf_fields_fourcc(pxf_box_fields *fields)
{
    pxf_fourcc code = {{0}};
    for (int i = 0; i < 4; i++) {
        uint64_t byte = pxf_fields_number(fields, 1);
        code.text[i] = (char)(byte >= ' ' && byte <= '~' ? byte : '?');
    }
    return code;
}

bool pxf_fourcc_in(pxf_fourcc code, const char *list)
{
    for (size_t at = 0, length = strlen(list); at + 4 <= length; at += 5)
        if (memcmp(code.text, list + at, 4) == 0)
            return true;
    return false;
}

bool pxf_box_next(pxf_box_fields *boxes, pxf_file_box *box)
{
    enum { TO_THE_END = 0, LARGE = 1 };
    pxf_box_fields rest = *boxes;
    uint64_t size = pxf_fields_number(&rest, 4);
    *box = (pxf_file_box){.type = pxf_fields_fourcc(&rest), .start = boxes->data};
    if (size == LARGE)
        size = pxf_fields_number(&rest, 8);
    else if (size == TO_THE_END)
        size = boxes->size;
    size_t head = boxes->size - rest.size;
    if (rest.overrun || size < head || size > boxes->size)
        return false;
    box->body = pxf_fields_take(&rest, size - head);
    *boxes = rest;
    return true;
}

pxf_file_box pxf_box_find(pxf_box_fields boxes, const char *path)
{
    pxf_file_box box;
    while (pxf_box_next(&boxes, &box)) {
        if (memcmp(box.type.text, path, 4) != 0)
            continue;
        if (path[4] != '/')
            return box;
        path += 5;
        boxes = box.body;
    }
    return (pxf_file_box){0};
}

int pxf_box_version(pxf_box_fields *body, uint32_t *flags)
{
    uint32_t word = (uint32_t)pxf_fields_number(body, 4);
    if (flags)
        *flags = word & 0xffffff;
    return (int)(word >> 24);
}

pxf_brands pxf_brands_read(const uint8_t *head, size_t length)
{
    static const char av1[] = "avif avis avio", sequences[] = "msf1 hevc hevx hevm hevs avcs",
                      stills[] = "mif1 mif2 mif3 miaf heic heix heim heis avci jpeg j2ki vvic";
    pxf_box_fields file = {head, length, false};
    uint64_t size = pxf_fields_number(&file, 4);
    if (!pxf_fourcc_in(pxf_fields_fourcc(&file), "ftyp") || size < PXF_BOX_HEAD)
        return (pxf_brands){0};
    pxf_box_fields list = pxf_fields_take(&file, PXF_MIN(size - PXF_BOX_HEAD, file.size));
    pxf_fourcc major = pxf_fields_fourcc(&list);
    pxf_brands brands = {.picture = pxf_fourcc_in(major, stills),
                         .av1 = pxf_fourcc_in(major, av1),
                         .sequence = pxf_fourcc_in(major, sequences)};
    /* A movie may be compatible with a picture's brand for its poster. Items then come later. */
    pxf_fields_number(&file, 4);
    if (!brands.picture && !brands.av1 && !brands.sequence &&
        !pxf_fourcc_in(pxf_fields_fourcc(&file), "meta"))
        return brands;
    /* The minor version is taken along: files with a 'mini' box have their codec's brand there. */
    while (list.size >= 4) {
        pxf_fourcc brand = pxf_fields_fourcc(&list);
        brands.picture |= pxf_fourcc_in(brand, stills);
        brands.av1 |= pxf_fourcc_in(brand, av1) && !pxf_fourcc_in(major, "heic heix");
    }
    brands.picture |= brands.av1;
    return brands;
}
