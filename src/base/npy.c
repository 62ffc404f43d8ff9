#include "base/npy.h"

#include "base/image.h"
#include "base/scan.h"

#include <stdio.h>
#include <string.h>

enum { ALIGNMENT = 64 };

static bool take(const char **text, const char *word)
{
    while (pxf_is_space(**text))
        ++*text;
    size_t length = strlen(word);
    bool found = strncmp(*text, word, length) == 0;
    *text += found ? length : 0;
    return found;
}

static bool take_string(const char **text, char *string, size_t capacity)
{
    if (!take(text, "'") && !take(text, "\""))
        return false;
    const char *end = strchr(*text, (*text)[-1]);
    if (!end || (size_t)(end - *text) >= capacity)
        return false;
    memcpy(string, *text, (size_t)(end - *text));
    string[end - *text] = '\0';
    *text = end + 1;
    return true;
}

static bool take_shape(const char **text, pxf_npy_header *header)
{
    if (!take(text, "("))
        return false;
    for (header->axes = 0; !take(text, ")"); header->axes++) {
        const char *first = *text;
        int64_t length = 0;
        for (; **text >= '0' && **text <= '9'; ++*text)
            length = length < INT64_MAX / 10 ? 10 * length + (**text - '0') : INT64_MAX;
        if (*text == first)
            return false;
        if (header->axes < PXF_NPY_AXES)
            header->lengths[header->axes] = length;
        take(text, "L"); /* Python 2's long */
        take(text, ",");
    }
    return true;
}

static bool take_member(const char **text, pxf_npy_header *header, bool *has_shape, bool *has_order)
{
    char key[16];
    if (!take_string(text, key, sizeof key) || !take(text, ":"))
        return false;
    if (strcmp(key, "descr") == 0)
        return take_string(text, header->dtype, sizeof header->dtype);
    if (strcmp(key, "shape") == 0)
        return *has_shape = take_shape(text, header);
    header->fortran = take(text, "True");
    *has_order = header->fortran || take(text, "False");
    return *has_order && strcmp(key, "fortran_order") == 0;
}

pxf_status pxf_npy_parse(const char *text, pxf_npy_header *header, pxf_error *error)
{
    *header = (pxf_npy_header){0};
    bool well_formed = take(&text, "{"), has_shape = false, has_order = false;
    while (well_formed && !take(&text, "}")) {
        well_formed = take_member(&text, header, &has_shape, &has_order);
        take(&text, ",");
    }
    if (!well_formed && *text == '[')
        return pxf_fail(error, PXF_ERROR_FORMAT, "an array of records is no image");
    if (!well_formed || !header->dtype[0] || !has_order || !has_shape)
        return pxf_fail(error, PXF_ERROR_FORMAT, "damaged NumPy file: its header is malformed");
    return PXF_OK;
}

void pxf_npy_set_type(pxf_npy_header *header, char kind, int32_t bytes)
{
    const char *order = bytes == 1 ? "|" : __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? ">" : "<";
    snprintf(header->dtype, sizeof header->dtype, "%s%c%d", order, kind, bytes);
}

void pxf_npy_write(const pxf_npy_header *header, size_t least, pxf_text *text)
{
    pxf_text dict = {0};
    pxf_text_printf(&dict, "{'descr': '%s', 'fortran_order': False, 'shape': (", header->dtype);
    for (int32_t axis = 0; axis < header->axes; axis++)
        pxf_text_printf(&dict, "%s%lld", axis ? ", " : "", (long long)header->lengths[axis]);
    pxf_text_add(&dict, header->axes == 1 ? ",), }" : "), }");
    const size_t before = PXF_NPY_MAGIC_BYTES + 4, used = before + dict.length + 1;
    const size_t length = pxf_round_up(PXF_MAX(used, least), ALIGNMENT) - before;
    const uint8_t version_and_length[] = {1, 0, (uint8_t)length, (uint8_t)(length >> 8U)};
    pxf_text_add(text, PXF_NPY_MAGIC);
    pxf_text_append(text, (const char *)version_and_length, sizeof version_and_length);
    pxf_text_printf(text, "%-*s\n", (int)length - 1, pxf_text_string(&dict));
    text->failed |= dict.failed;
    pxf_text_free(&dict);
}
