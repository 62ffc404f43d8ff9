#include "chain/caret.h"

#include "base/scan.h"

/* Columns shown of a long line: before the caret, and in all. */
enum { LEAD = 60, SHOWN = 96 };

typedef struct text_place {
    size_t line, column; /* from 0 */
    size_t line_start;
} text_place;

static size_t next_column(pxf_chain_source source, size_t at)
{
    size_t length = pxf_scan_character(source.bytes + at, source.length - at);
    return at + (length ? length : 1);
}

static text_place find_place(pxf_chain_source source, size_t wanted)
{
    size_t at = pxf_scan_prefix(source.bytes, source.length, "\xef\xbb\xbf") ? 3 : 0;
    text_place found = {.line_start = at};
    /* What is missing at the end is missing after the last line that has text. */
    if (wanted >= source.length)
        for (wanted = source.length; wanted && pxf_is_space(source.bytes[wanted - 1]);)
            wanted--;
    while (at < wanted) {
        size_t line_end = pxf_scan_line_end(source.bytes + at, source.length - at);
        at = line_end ? at + line_end : next_column(source, at);
        if (line_end)
            found = (text_place){.line = found.line + 1, .line_start = at};
        else
            found.column++;
    }
    return found;
}

static void add_column(pxf_text *text, const char *bytes, size_t length)
{
    if (pxf_scan_space(bytes, length))
        pxf_text_add(text, " ");
    else if (pxf_scan_character(bytes, length))
        pxf_text_append(text, bytes, length);
    else
        pxf_text_add(text, "?");
}

void pxf_caret_show(pxf_error *error, pxf_chain_source source, size_t at)
{
    if (!error)
        return;
    text_place found = find_place(source, at);
    size_t first = found.column < SHOWN - 16 ? 0 : found.column - LEAD;
    pxf_text line = {0};
    pxf_text_add(&line, first ? "..." : "");
    size_t indent = line.length + found.column - first;
    for (size_t i = found.line_start, column = 0;
         i < source.length && !pxf_scan_line_end(source.bytes + i, source.length - i); column++) {
        if (column == first + SHOWN) {
            pxf_text_add(&line, "...");
            break;
        }
        size_t next = next_column(source, i);
        if (column >= first)
            add_column(&line, source.bytes + i, next - i);
        i = next;
    }
    pxf_error_set_lines(error, error->status, "%s\n  %s\n  %*s^", error->message,
                        pxf_text_string(&line), (int)indent, "");
    pxf_text_free(&line);
}

void pxf_caret_point(pxf_error *error, pxf_chain_source source, size_t at)
{
    text_place found = find_place(source, at);
    if (find_place(source, source.length).line)
        pxf_error_prefix(error, "line %zu, column %zu", found.line + 1, found.column + 1);
    else
        pxf_error_prefix(error, "column %zu", found.column + 1);
    pxf_caret_show(error, source, at);
}
