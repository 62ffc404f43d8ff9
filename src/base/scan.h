/* What parsers of text share. None of it needs a closing NUL, or depends on the locale. */
#ifndef PXF_BASE_SCAN_H
#define PXF_BASE_SCAN_H

#include "base/text.h"

static inline bool pxf_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool pxf_is_name_start(char c)
{
    return c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static inline bool pxf_is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/* -1 for any other character. */
int pxf_hex_digit(char c);

bool pxf_scan_prefix(const char *bytes, size_t length, const char *prefix);
bool pxf_scan_equal(const char *bytes, size_t length, const char *word);

/* The length of one white space character, no-break space or byte order mark; else 0. */
size_t pxf_scan_space(const char *bytes, size_t length);

/* The length of a line's end: LF, CRLF or CR; else 0. */
size_t pxf_scan_line_end(const char *bytes, size_t length);

/* The length of one well-formed UTF-8 character that is not a control code; else 0. */
size_t pxf_scan_character(const char *bytes, size_t length);

/* The length of a decimal number with optional sign and exponent; 0 if there is none. */
size_t pxf_scan_number(const char *bytes, size_t length, double *number);

/* Whether the bytes begin as UTF-16 text does. */
bool pxf_scan_utf16(const char *bytes, size_t length);

/* Appends the bytes in single quotes for a message: shortened, and fit to print. */
void pxf_text_cite(pxf_text *text, const char *bytes, size_t length);

/* Fails with a message that was built as text, and frees it. */
#define pxf_fail_text(error, status, text) (pxf_error_take(error, status, text), (status))
void pxf_error_take(pxf_error *error, pxf_status status, pxf_text *text);

#endif
