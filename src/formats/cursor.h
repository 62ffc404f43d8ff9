/* An input taken byte by byte or word by word. The first failure sticks, and what is read after it
 * is 0 or empty, so that a parser may check `status` now and then. */
#ifndef PXF_FORMATS_CURSOR_H
#define PXF_FORMATS_CURSOR_H

#include "base/text.h"
#include "formats/input.h"

/* Set `input` and `error`, and leave the input alone until pxf_cursor_end. */
typedef struct pxf_cursor {
    pxf_input *input;
    pxf_error *error;
    pxf_status status;
    const uint8_t *window;
    size_t next, size;
} pxf_cursor;

/* Gives the input back, standing after what was taken. The cursor may be used again. */
pxf_status pxf_cursor_end(pxf_cursor *cursor);

/* The next byte, not taken; -1 at the end of the input, which is no failure. */
int pxf_cursor_look(pxf_cursor *cursor);

/* Records that the content is wrong, unless something failed before. */
void pxf_cursor_fail(pxf_cursor *cursor, const char *message);

static inline uint8_t pxf_cursor_byte(pxf_cursor *cursor)
{
    if (cursor->next < cursor->size || pxf_cursor_look(cursor) >= 0)
        return cursor->window[cursor->next++];
    pxf_cursor_fail(cursor, "the file is truncated");
    return 0;
}

/* Takes a line with its end, and stores as much of its text as fits. */
void pxf_cursor_line(pxf_cursor *cursor, char *line, size_t size);

/* Adds the bytes before the next of `ends` to `text`, and takes that one too. */
void pxf_cursor_until(pxf_cursor *cursor, const char *ends, pxf_text *text);

/* Passes over white space and comments from '#' to the end of the line. */
void pxf_cursor_skip_space(pxf_cursor *cursor);

/* These skip space first, and leave the byte that ends the word or the decimal number. */
void pxf_cursor_word(pxf_cursor *cursor, char *word, size_t size);
uint32_t pxf_cursor_number(pxf_cursor *cursor);

static inline bool pxf_is_space(int byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

#endif
