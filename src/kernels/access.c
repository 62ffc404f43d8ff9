/* What a kernel does with an image or a buffer, judged from where its name appears. */
#include "kernels/scan.h"

#include <string.h>

static bool follows_at_once(const pxf_token *t, char c)
{
    return t[1].text == pxf_token_end(t) && t[1].text[0] == c;
}

/* The function whose first argument starts here, perhaps after `&` and a cast; else `first`. */
static const pxf_token *callee_of(const pxf_token *first)
{
    const pxf_token *t = first - 1 - pxf_token_is(first - 1, "&");
    if (pxf_token_is(t, ")") && pxf_token_is(t - 1, "*")) {
        while (t->length && !pxf_token_is(t, "("))
            t--;
        t--;
    }
    return pxf_token_is(t, "(") ? t - 1 : first;
}

static bool is_atomic_operand(const pxf_token *name)
{
    const pxf_token *callee = callee_of(name);
    return callee != name &&
           (pxf_token_starts(callee, "atom") || pxf_token_starts(callee, "imageAtomic") ||
            pxf_token_starts(callee, "Interlocked"));
}

/* The function of whose arguments this is a part; else the first token of the statement. */
static const pxf_token *enclosing_call(const pxf_token *t)
{
    for (int32_t closed = 0; t[-1].length && !strchr(";{}", t[-1].text[0]); t--) {
        closed += pxf_token_is(t - 1, ")") - pxf_token_is(t - 1, "(");
        if (closed < 0)
            return t - 2;
    }
    return t;
}

/* Notes the use of a pointer, or of an element's address. */
static void note_address(const pxf_token *name, pxf_access *access)
{
    const pxf_token *callee = enclosing_call(name);
    if (pxf_token_is(callee_of(name), "imageLoad") || pxf_token_starts(callee, "vload"))
        access->read = true;
    else if (pxf_token_is(callee_of(name), "imageStore") || pxf_token_starts(callee, "vstore"))
        access->written = access->stored = true;
    else if (!pxf_token_is(callee_of(name), "imageSize"))
        access->passed = true;
}

static bool has_address_taken(const pxf_token *name)
{
    const pxf_token *before = name - 2;
    return pxf_token_is(name - 1, "&") && before->length &&
           (strchr("(,=?:", before->text[0]) || pxf_token_is(before, "return") ||
            (pxf_token_is(before, ")") && pxf_token_is(before - 1, "*")));
}

/* `after` follows an element, such as `name[i].x`. */
static void note_element(const pxf_token *name, const pxf_token *after, pxf_access *access)
{
    const pxf_token *before = name - 2;
    char sign = after->text[0];
    bool assigns = sign == '=' && !follows_at_once(after, '=');
    bool shifts = sign && strchr("<>", sign) && follows_at_once(after, sign);
    bool updates = (sign && strchr("+-*/%&|^", sign) && follows_at_once(after, '=')) ||
                   (sign && strchr("+-", sign) && follows_at_once(after, sign)) ||
                   (shifts && follows_at_once(after + 1, '=')) ||
                   (before->length && strchr("+-", before->text[0]) &&
                    follows_at_once(before, before->text[0]));
    access->stored |= assigns || updates;
    access->written |= assigns || updates;
    access->read |= !assigns;
}

static const pxf_token *after_element(const pxf_token *name)
{
    const pxf_token *after = name + 1;
    while (pxf_token_is(after, "[") || pxf_token_is(after, "."))
        after = pxf_token_skip(after + pxf_token_is(after, "."));
    return after;
}

bool pxf_token_is_assigned(const pxf_token *name)
{
    pxf_access access = {0};
    note_element(name, after_element(name), &access);
    return access.written || is_atomic_operand(name);
}

pxf_access pxf_scan_access(const pxf_token *tokens, const char *name)
{
    pxf_access access = {0};
    for (const pxf_token *t = tokens; (t = pxf_token_find(t, name)); t++) {
        if (t->global || pxf_token_is(t - 1, "."))
            continue;
        const pxf_token *after = after_element(t);
        if (is_atomic_operand(t))
            access.read = access.written = true;
        else if (after == t + 1 || has_address_taken(t))
            note_address(t, &access);
        else if (!pxf_token_is(after, "(")) /* as in name.length() */
            note_element(t, after, &access);
    }
    return access;
}
