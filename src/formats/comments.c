#include "formats/comments.h"

#include <iconv.h>
#include <stdint.h>
#include <string.h>

static bool is_utf8(pxf_blob text)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-8");
    if ((intptr_t)converter == -1)
        return false;
    char *next = (char *)text.data;
    size_t left = text.size;
    for (size_t before = SIZE_MAX; left > 0 && left < before;) {
        char copy[1024], *out = copy;
        size_t room = sizeof copy;
        before = left;
        iconv(converter, &next, &left, &out, &room);
    }
    iconv_close(converter);
    return left == 0 && !memchr(text.data, 0, text.size);
}

/* ImageMagick repeats EXIF as text, and adds a hash of the pixels. */
static uint32_t false_by(const char *key)
{
    static const char *const of_geometry[] = {"exif:Orientation", "exif:Pixel",
                                              "exif:Image",       "exif:ExifImage",
                                              "exif:thumbnail:",  "exif:Subject",
                                              "exif:XRes",        "exif:YRes",
                                              "tiff:Orientation"};
    for (size_t i = 0; i < PXF_COUNT(of_geometry); i++)
        if (strncmp(key, of_geometry[i], strlen(of_geometry[i])) == 0 &&
            !strstr(key, "Description"))
            return PXF_CHANGE_GEOMETRY;
    return strcmp(key, "signature") == 0 ? PXF_CHANGE_PIXELS : 0;
}

pxf_status pxf_comment_list(pxf_reader *reader, const char *key, pxf_blob text, const char *home,
                            pxf_error *error)
{
    /* Some programs store a C string with its end. */
    while (text.size > 0 && text.data[text.size - 1] == 0)
        text.size--;
    if (text.size == 0 && !key)
        return PXF_OK;
    pxf_part part = {.kind = PXF_PART_TEXT, .home = text.size == 0 || is_utf8(text) ? NULL : home};
    PXF_TRY(pxf_reader_keep(reader, text.data, text.size, &part.data, error));
    if (!key) {
        PXF_READER_LIST(reader, part, "a comment");
        return PXF_OK;
    }
    part.key = pxf_arena_string(&reader->arena, key, strlen(key));
    part.false_by = false_by(key);
    PXF_READER_LIST(reader, part, "the text '%s'", key);
    return PXF_OK;
}

pxf_part *pxf_comment_next(const pxf_writer *writer, const char *home, const pxf_part *previous)
{
    const pxf_inventory *inventory = &writer->metadata.inventory;
    for (ptrdiff_t i = previous ? previous - inventory->parts + 1 : 0; i < inventory->count; i++) {
        pxf_part *part = &inventory->parts[i];
        if (part->kind == PXF_PART_TEXT && part->fate == PXF_PART_HELD &&
            (!part->home || strcmp(part->home, home) == 0))
            return part;
    }
    return NULL;
}

/* Readers end a comment at either of these two bytes. */
static size_t line_length(const uint8_t *line, const uint8_t *end)
{
    size_t length = 0;
    while (line + length < end && line[length] != '\n' && line[length] != '\r')
        length++;
    return length;
}

static bool print_lines(pxf_blob text, size_t longest, pxf_text *lines)
{
    for (const uint8_t *line = text.data, *end = line + text.size; line < end;) {
        size_t length = line_length(line, end);
        if (length > longest)
            return false;
        pxf_text_add(lines, "# ");
        pxf_text_append(lines, (const char *)line, length);
        pxf_text_add(lines, "\n");
        line += length;
        if (line < end)
            line += end - line >= 2 && memcmp(line, "\r\n", 2) == 0 ? 2 : 1;
    }
    return true;
}

void pxf_comments_print(const pxf_writer *writer, const char *home, size_t longest,
                        pxf_text *header)
{
    for (pxf_part *part = NULL; (part = pxf_comment_next(writer, home, part));) {
        pxf_text lines = {0};
        if (!part->key && print_lines(part->data, longest, &lines)) {
            pxf_text_append(header, pxf_text_string(&lines), lines.length);
            part->fate = PXF_PART_KEPT;
        }
        header->failed |= lines.failed;
        pxf_text_free(&lines);
    }
}

pxf_status pxf_header_write(pxf_writer *writer, pxf_text *header, pxf_error *error)
{
    pxf_status status = header->failed
                            ? pxf_fail_memory(error, "a header")
                            : pxf_output_write(writer->output, header->data, header->length, error);
    pxf_text_free(header);
    return status;
}

void pxf_comment_add_line(pxf_text *comment, const pxf_text *line)
{
    const char *text = pxf_text_string(line);
    size_t marks = text[0] == '#', skipped = marks + (text[marks] == ' ');
    /* Past the limit the comment is refused, so the rest need not be held. */
    if (comment->length > PXF_MAX_METADATA)
        return;
    if (comment->length > 0)
        pxf_text_add(comment, "\n");
    pxf_text_append(comment, text + skipped, line->length - skipped);
}

pxf_status pxf_comment_list_lines(pxf_reader *reader, pxf_text *comment, const char *home,
                                  pxf_error *error)
{
    pxf_blob text = {(const uint8_t *)comment->data, comment->length};
    pxf_status status = comment->failed ? pxf_fail_memory(error, "a comment")
                                        : pxf_comment_list(reader, NULL, text, home, error);
    pxf_text_free(comment);
    return status;
}
