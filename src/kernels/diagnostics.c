/* Compilers' logs, each in its own style, rewritten as FILE:LINE: message. */
#include "kernels/source.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const char DIGITS[] = "0123456789";

/* The line's number in "0:12(5):", "0(12) :", "ERROR: 0:12:" or "name:12:5:"; else NULL. Some
 * compilers also quote the line, which may hold `error = f(1);`. */
static const char *find_number(const char *line)
{
    for (const char *at = line; *at; at++) {
        size_t digits = strchr(":(", *at) ? strspn(at + 1, DIGITS) : 0;
        const char *after = at + 1 + digits;
        if (digits && (*at == '(' ? strncmp(after, "):", 2) == 0 || strncmp(after, ") :", 3) == 0
                                  : *after == ':' || *after == '('))
            return at + 1;
    }
    return NULL;
}

static const char *skip_position(const char *at)
{
    at += strspn(at, "0123456789:() ");
    if (strncmp(at, "<Spelling=", strlen("<Spelling=")) == 0 && strstr(at, ">: "))
        at = strstr(at, ">: ") + strlen(">: ");
    return at;
}

static void explain_line(const pxf_source *source, int32_t lines_before, const char *line,
                         pxf_text *text)
{
    static const char *const kinds[] = {"error", "warning", "note"};
    const char *kind = NULL, *place = NULL;
    for (size_t i = 0; i < PXF_COUNT(kinds); i++) {
        const char *found = strcasestr(line, kinds[i]);
        if (found && (!place || found < place)) {
            kind = kinds[i];
            place = found;
        }
    }
    const char *number = kind ? find_number(line) : NULL;
    if (!number || source->line_count == 0) {
        if (!strstr(line, " generated.") && !strstr(line, "failed to build the program"))
            pxf_text_printf(text, "\n%s", line);
        return;
    }
    long index = strtol(number, NULL, 10) - 1 - lines_before;
    pxf_source_line origin = source->lines[PXF_MAX(0, PXF_MIN(index, source->line_count - 1))];
    char path[PATH_MAX];
    pxf_text_printf(text, "\n%s:%d: %s%s%s", pxf_printable(origin.path, path, sizeof path),
                    origin.number, place < number ? kind : "", place < number ? ": " : "",
                    skip_position(number));
}

void pxf_source_explain(const pxf_source *source, int32_t lines_before, pxf_error *error)
{
    if (!error)
        return;
    pxf_text text = {0};
    char *rest;
    for (char *line = strtok_r(error->message, "\n", &rest); line;
         line = strtok_r(NULL, "\n", &rest))
        explain_line(source, lines_before, line, &text);
    char path[PATH_MAX];
    pxf_error_set_lines(error, error->status, "%s does not compile as %s:%s",
                        pxf_printable(source->path, path, sizeof path),
                        pxf_language_name(source->language), pxf_text_string(&text));
    pxf_text_free(&text);
}
