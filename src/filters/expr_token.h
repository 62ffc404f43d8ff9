/* The words and marks of `expr`'s language. */
#ifndef PXF_FILTERS_EXPR_TOKEN_H
#define PXF_FILTERS_EXPR_TOKEN_H

#include "base/scan.h"

typedef enum pxf_token_kind {
    PXF_TOKEN_END,
    PXF_TOKEN_NUMBER,
    PXF_TOKEN_NAME,
    PXF_TOKEN_MARK,
    PXF_TOKEN_BAD, /* a malformed number, or a comment without an end */
} pxf_token_kind;

typedef struct pxf_expr_token {
    pxf_token_kind kind;
    const char *bytes;
    size_t length;
    double number;
} pxf_expr_token;

/* The first token from `at` on. */
pxf_expr_token pxf_token_read(const char *at, const char *end);

/* Whether the text is one name and nothing else. */
bool pxf_token_is_whole_name(const char *text);

static inline bool pxf_token_is(pxf_expr_token token, const char *spelling)
{
    return token.length && token.bytes[0] == spelling[0] &&
           pxf_scan_equal(token.bytes, token.length, spelling);
}

/* Higher binds tighter; 0 if it is not a binary operator. */
int32_t pxf_token_precedence(pxf_expr_token token);

#endif
