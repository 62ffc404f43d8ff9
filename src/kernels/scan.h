/* Reading and rewriting source text in the languages of the C family, without parsing it. */
#ifndef PXF_KERNELS_SCAN_H
#define PXF_KERNELS_SCAN_H

#include "base/arena.h"
#include "base/text.h"

/* A word, a number, a string or one other character. Comments are not tokens. */
typedef struct pxf_token {
    const char *text;
    int32_t length;
    int32_t depth;  /* of braces; a brace itself is outside */
    bool directive; /* part of a preprocessor line */
    bool global;    /* outside the parameters and the body of every function */
    bool starts_line;
} pxf_token;

/* Empty tokens lie before the first and after the last, so one may look this far either way. */
enum { PXF_TOKEN_MARGIN = 8 };

/* The first token of the text. NULL when memory runs out. */
pxf_token *pxf_scan(pxf_arena *arena, const char *text);

bool pxf_token_is(const pxf_token *token, const char *text);
bool pxf_token_starts(const pxf_token *token, const char *prefix);
bool pxf_token_equal(const pxf_token *a, const pxf_token *b);
bool pxf_token_is_word(const pxf_token *token);

/* Whether it begins as HLSL's scalars, vectors and matrices do. */
bool pxf_token_is_number_type(const pxf_token *token);

/* Whether this is the '#' of a directive with that name. */
bool pxf_token_is_directive(const pxf_token *token, const char *name);

/* The next token from here on with this text, or NULL. */
const pxf_token *pxf_token_find(const pxf_token *from, const char *text);

/* The token after the bracket that closes this one; for any other token, the next. */
const pxf_token *pxf_token_skip(const pxf_token *token);

/* The first token of the next line. */
const pxf_token *pxf_token_next_line(const pxf_token *token);

static inline const char *pxf_token_end(const pxf_token *token)
{
    return token->text + token->length;
}

/* The type in a declaration such as `float a, name`. */
const pxf_token *pxf_token_type_of(const pxf_token *name);

/* Reads a constant such as `2 * GAIN`, `float2(1, 0.5)` or `{1, 2}` into at most `capacity`
 * numbers. `all` is where names are looked up. Returns their count, or 0 if it is not understood.
 */
int32_t pxf_scan_constant(const pxf_token *all, const pxf_token *from, double *numbers,
                          int32_t capacity);

typedef struct pxf_access {
    bool read, written;
    bool stored; /* written other than by an atomic function */
    bool passed; /* to a function or a macro, which may do either */
} pxf_access;

pxf_access pxf_scan_access(const pxf_token *tokens, const char *name);

/* Whether this use of a name changes it, or a part of it. */
bool pxf_token_is_assigned(const pxf_token *name);

/* A copy of a text with parts replaced, from front to back. Lines keep their numbers. */
typedef struct pxf_source_edit {
    const char *copied; /* start at the text's beginning */
    pxf_text text;
} pxf_source_edit;

/* Copies up to `from`, and drops what lies before `to`. Append to `text` to put something there. */
void pxf_rewrite_drop(pxf_source_edit *rewrite, const char *from, const char *to);
void pxf_rewrite_token(pxf_source_edit *rewrite, const pxf_token *token, const char *replacement);
void pxf_rewrite_drop_line(pxf_source_edit *rewrite, const pxf_token *first);

/* Copies the rest, and moves the result to the arena. NULL when memory runs out. */
const char *pxf_rewrite_finish(pxf_source_edit *rewrite, pxf_arena *arena);

/* Moves a text to the arena. NULL when memory runs out. */
char *pxf_arena_take(pxf_arena *arena, pxf_text *text);

/* Never NULL: without memory it gives "", and the arena records the failure. */
const char *pxf_arena_printf(pxf_arena *arena, const char *format, ...) PXF_PRINTF(2, 3);

#endif
