#include "formats/cursor.h"

#include <string.h>

enum { LONGEST_TEXT = 64 << 20 };

pxf_status pxf_cursor_end(pxf_cursor *cursor)
{
    pxf_input_advance(cursor->input, cursor->next);
    cursor->next = cursor->size = 0;
    return cursor->status;
}

int pxf_cursor_look(pxf_cursor *cursor)
{
    if (cursor->next == cursor->size && pxf_cursor_end(cursor) == PXF_OK)
        cursor->status =
            pxf_input_peek(cursor->input, 1, &cursor->window, &cursor->size, cursor->error);
    return cursor->next < cursor->size ? cursor->window[cursor->next] : -1;
}

void pxf_cursor_fail(pxf_cursor *cursor, const char *message)
{
    if (pxf_cursor_end(cursor) == PXF_OK)
        cursor->status = pxf_fail(cursor->error, PXF_ERROR_FORMAT, "%s", message);
}

void pxf_cursor_line(pxf_cursor *cursor, char *line, size_t size)
{
    size_t length = 0;
    for (uint8_t byte; (byte = pxf_cursor_byte(cursor)) != '\n' && cursor->status == PXF_OK;)
        if (byte != '\r' && length + 1 < size)
            line[length++] = (char)byte;
    line[length] = '\0';
}

void pxf_cursor_until(pxf_cursor *cursor, const char *ends, pxf_text *text)
{
    for (char byte = (char)pxf_cursor_byte(cursor);
         cursor->status == PXF_OK && !(byte && strchr(ends, byte));
         byte = (char)pxf_cursor_byte(cursor)) {
        pxf_text_append(text, &byte, 1);
        if (text->length > LONGEST_TEXT)
            pxf_cursor_fail(cursor, "a line of its header is over the limit of 64 MiB");
    }
    if (text->failed && pxf_cursor_end(cursor) == PXF_OK)
        cursor->status = pxf_fail_memory(cursor->error, "a line of the header");
}

void pxf_cursor_skip_space(pxf_cursor *cursor)
{
    bool comment = false;
    for (int byte; (byte = pxf_cursor_look(cursor)) >= 0; cursor->next++) {
        comment = byte == '#' || (comment && byte != '\n' && byte != '\r');
        if (!comment && !pxf_is_space(byte))
            return;
    }
}

void pxf_cursor_word(pxf_cursor *cursor, char *word, size_t size)
{
    size_t length = 0;
    pxf_cursor_skip_space(cursor);
    for (int byte; (byte = pxf_cursor_look(cursor)) >= 0 && !pxf_is_space(byte); cursor->next++)
        if (length + 1 < size)
            word[length++] = (char)byte;
    word[length] = '\0';
    if (length == 0)
        pxf_cursor_fail(cursor, "the file is truncated");
}

uint32_t pxf_cursor_number(pxf_cursor *cursor)
{
    uint64_t number = 0;
    pxf_cursor_skip_space(cursor);
    int byte = pxf_cursor_look(cursor);
    if (byte < '0' || byte > '9')
        pxf_cursor_fail(cursor, byte < 0 ? "the file is truncated" : "a number is missing");
    for (; byte >= '0' && byte <= '9'; byte = pxf_cursor_look(cursor)) {
        number = PXF_MIN(number * 10 + (uint64_t)(byte - '0'), UINT32_MAX);
        cursor->next++;
    }
    return (uint32_t)number;
}
