#include "base/scan.h"

#include <string.h>

enum { LONGEST_NUMBER = 400, LONGEST_CITED = 60 };

int pxf_hex_digit(char c)
{
    if (pxf_is_digit(c))
        return c - '0';
    int lower = c | 0x20;
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

bool pxf_scan_prefix(const char *bytes, size_t length, const char *prefix)
{
    return length >= strlen(prefix) && memcmp(bytes, prefix, strlen(prefix)) == 0;
}

bool pxf_scan_equal(const char *bytes, size_t length, const char *word)
{
    return length == strlen(word) && memcmp(bytes, word, length) == 0;
}

size_t pxf_scan_space(const char *bytes, size_t length)
{
    if (length && !(bytes[0] & 0x80))
        return pxf_is_space(bytes[0]);
    if (pxf_scan_prefix(bytes, length, "\xc2\xa0"))
        return 2;
    return pxf_scan_prefix(bytes, length, "\xef\xbb\xbf") ? 3 : 0;
}

size_t pxf_scan_line_end(const char *bytes, size_t length)
{
    if (!length || (bytes[0] != '\n' && bytes[0] != '\r'))
        return 0;
    return pxf_scan_prefix(bytes, length, "\r\n") ? 2 : 1;
}

size_t pxf_scan_character(const char *bytes, size_t length)
{
    static const uint32_t least[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
    uint32_t code = length ? (uint8_t)bytes[0] : 0;
    if (code < 0xc0)
        return code >= ' ' && code < 0x7f;
    size_t count = 2 + (code >= 0xe0) + (code >= 0xf0);
    if (count > length)
        return 0;
    code &= 0xffU >> count;
    for (size_t i = 1; i < count; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    return code >= least[count] && code <= 0x10ffff && (code & ~0x7ffU) != 0xd800 ? count : 0;
}

static size_t skip_digits(const char *bytes, size_t length, size_t at)
{
    while (at < length && pxf_is_digit(bytes[at]))
        at++;
    return at;
}

static size_t skip_sign(const char *bytes, size_t length, size_t at)
{
    return at + (at < length && (bytes[at] == '+' || bytes[at] == '-'));
}

size_t pxf_scan_number(const char *bytes, size_t length, double *number)
{
    size_t start = skip_sign(bytes, length, 0), end = skip_digits(bytes, length, start);
    bool point = end < length && bytes[end] == '.';
    if (point)
        end = skip_digits(bytes, length, end + 1);
    if (end - start == point)
        return 0;
    if (end < length && (bytes[end] | 0x20) == 'e') {
        size_t exponent = skip_sign(bytes, length, end + 1);
        if (exponent < length && pxf_is_digit(bytes[exponent]))
            end = skip_digits(bytes, length, exponent);
    }
    if (end > LONGEST_NUMBER)
        return 0;
    char digits[LONGEST_NUMBER + 1];
    memcpy(digits, bytes, end);
    digits[end] = '\0';
    *number = pxf_number_parse(digits, NULL);
    return end;
}

bool pxf_scan_utf16(const char *bytes, size_t length)
{
    return pxf_scan_prefix(bytes, length, "\xff\xfe") || pxf_scan_prefix(bytes, length, "\xfe\xff");
}

void pxf_text_cite(pxf_text *text, const char *bytes, size_t length)
{
    size_t at = 0;
    pxf_text_add(text, "'");
    while (at < length && at < LONGEST_CITED) {
        size_t count = pxf_scan_character(bytes + at, length - at);
        pxf_text_append(text, count ? bytes + at : "?", PXF_MAX(count, 1));
        at += PXF_MAX(count, 1);
    }
    pxf_text_add(text, at < length ? "...'" : "'");
}

void pxf_error_take(pxf_error *error, pxf_status status, pxf_text *text)
{
    pxf_error_set(error, status, "%s",
                  text->failed ? "out of memory for a message" : pxf_text_string(text));
    pxf_text_free(text);
}
