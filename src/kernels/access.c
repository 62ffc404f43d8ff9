/* What a kernel does with an image or a buffer, judged from where its name appears. */
#include "kernels/scan.h"

#include <string.h>

static bool follows_at_once(const pxf_token *t, char c)
{
    return t[1].text == pxf_token_end(t) && t[1].text[0] == c;
}

/* `after` follows an element, such as `name[i].x`. */
static void note_element(const pxf_token *before, const pxf_token *after, pxf_access *access)
{
    char sign = after->text[0];
    bool assigns = sign == '=' && !follows_at_once(after, '=');
    bool shifts = sign && strchr("<>", sign) && follows_at_once(after, sign);
    bool updates = (sign && strchr("+-*/%&|^", sign) && follows_at_once(after, '=')) ||
                   (sign && strchr("+-", sign) && follows_at_once(after, sign)) ||
                   (shifts && follows_at_once(after + 1, '=')) ||
                   (pxf_token_is(before, "(") && pxf_token_starts(before - 1, "atom"));
    access->written |= assigns || updates;
    access->read |= !assigns;
}

static void note_argument(const pxf_token *name, pxf_access *access)
{
    const pxf_token *callee = pxf_token_is(name - 1, "(") ? name - 2 : name;
    if (pxf_token_is(callee, "imageLoad"))
        access->read = true;
    else if (pxf_token_is(callee, "imageStore"))
        access->written = true;
    else if (pxf_token_starts(callee, "imageAtomic"))
        access->read = access->written = true;
    else if (!pxf_token_is(callee, "imageSize"))
        access->passed = true;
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
    note_element(name - 1, after_element(name), &access);
    return access.written;
}

pxf_access pxf_scan_access(const pxf_token *tokens, const char *name)
{
    pxf_access access = {0};
    for (const pxf_token *t = tokens; (t = pxf_token_find(t, name)); t++) {
        if (t->global || pxf_token_is(t - 1, "."))
            continue;
        const pxf_token *after = after_element(t);
        if (after == t + 1)
            note_argument(t, &access);
        else if (!pxf_token_is(after, "(")) /* as in name.length() */
            note_element(t - 1, after, &access);
    }
    return access;
}
