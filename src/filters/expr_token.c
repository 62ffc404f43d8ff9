#include "filters/expr_token.h"

#include <float.h>
#include <string.h>

static const char *skip_blanks(const char *at, const char *end)
{
    for (;;) {
        size_t left = (size_t)(end - at), skipped = pxf_scan_space(at, left);
        if (pxf_scan_prefix(at, left, "//"))
            while (skipped < left && !pxf_scan_line_end(at + skipped, left - skipped))
                skipped++;
        if (pxf_scan_prefix(at, left, "/*"))
            for (size_t i = 2; i < left && !skipped; i++)
                skipped = pxf_scan_prefix(at + i, left - i, "*/") ? i + 2 : 0;
        if (!skipped)
            return at;
        at += skipped;
    }
}

static size_t name_length(const char *at, size_t left)
{
    size_t length = 0;
    while (length < left && (pxf_is_name_start(at[length]) || pxf_is_digit(at[length])))
        length++;
    return length;
}

static pxf_expr_token read_number(const char *at, size_t left)
{
    pxf_expr_token token = {.kind = PXF_TOKEN_NUMBER, .bytes = at};
    if (left > 2 && at[0] == '0' && (at[1] | 0x20) == 'x' && pxf_hex_digit(at[2]) >= 0) {
        for (token.length = 2; token.length < left && pxf_hex_digit(at[token.length]) >= 0;)
            token.number = token.number * 16 + pxf_hex_digit(at[token.length++]);
    } else {
        token.length = pxf_scan_number(at, left, &token.number);
        token.length += token.length < left && (at[token.length] | 0x20) == 'f';
    }
    size_t trailing = name_length(at + token.length, left - token.length);
    if (trailing || !token.length || token.number > FLT_MAX)
        token.kind = PXF_TOKEN_BAD;
    token.length += trailing;
    return token;
}

pxf_expr_token pxf_token_read(const char *at, const char *end)
{
    static const char *const long_marks[] = {
        "<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++",
        "--",  "+=",  "-=", "*=", "/=", "%=", "&=", "|=", "^=", "**"};
    at = skip_blanks(at, end);
    size_t left = (size_t)(end - at);
    if (!left)
        return (pxf_expr_token){.kind = PXF_TOKEN_END, .bytes = at};
    if (pxf_is_digit(at[0]) || (at[0] == '.' && left > 1 && pxf_is_digit(at[1])))
        return read_number(at, left);
    if (pxf_is_name_start(at[0]))
        return (pxf_expr_token){
            .kind = PXF_TOKEN_NAME, .bytes = at, .length = name_length(at, left)};
    if (pxf_scan_prefix(at, left, "/*"))
        return (pxf_expr_token){.kind = PXF_TOKEN_BAD, .bytes = at, .length = 2};
    size_t length = pxf_scan_character(at, left);
    for (size_t i = 0; i < PXF_COUNT(long_marks) && length == 1; i++)
        if (at[0] == long_marks[i][0] && pxf_scan_prefix(at, left, long_marks[i]))
            length = long_marks[i][2] ? 3 : 2;
    return (pxf_expr_token){.kind = PXF_TOKEN_MARK, .bytes = at, .length = length ? length : 1};
}

bool pxf_token_is_whole_name(const char *text)
{
    const size_t length = strlen(text);
    const pxf_expr_token token = pxf_token_read(text, text + length);
    return token.kind == PXF_TOKEN_NAME && token.length == length;
}

int32_t pxf_token_precedence(pxf_expr_token token)
{
    static const char *const levels[][4] = {{"||"},
                                            {"&&"},
                                            {"|"},
                                            {"^"},
                                            {"&"},
                                            {"==", "!="},
                                            {"<", "<=", ">", ">="},
                                            {"<<", ">>"},
                                            {"+", "-"},
                                            {"*", "/", "%"}};
    for (size_t level = 0; level < PXF_COUNT(levels); level++)
        for (size_t i = 0; i < PXF_COUNT(levels[0]) && levels[level][i]; i++)
            if (pxf_token_is(token, levels[level][i]))
                return (int32_t)level + 1;
    return 0;
}
