/* Compilers' logs, each in its own style, rewritten as FILE:LINE: message, with the line
 * quoted. */
#include "kernels/quote.h"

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

/* The column after the line's number. Mesa alone puts it in parentheses. */
static pxf_column column_after(const char *number)
{
    const char *after = number + strspn(number, DIGITS);
    if (!*after || !strchr(":(", *after) || !strspn(after + 1, DIGITS))
        return (pxf_column){0};
    return (pxf_column){strtol(after + 1, NULL, 10), .preprocessed = *after == '('};
}

/* Whether the compiler has quoted the line itself, so that the second line from here is a caret. */
static bool is_quote(const char *lines)
{
    const char *second = lines ? strchr(lines, '\n') : NULL;
    return second && second[1 + strspn(second + 1, " \t~")] == '^';
}

typedef struct explanation {
    const pxf_source *source;
    int32_t lines_before;
    pxf_text text;
    long quoted; /* the index of the latest line that was quoted, or -1 */
} explanation;

/* `rest` is the log after this line, or NULL. */
static void explain_line(explanation *out, const char *line, const char *rest)
{
    static const char *const kinds[] = {"error", "warning", "note"};
    const pxf_source *source = out->source;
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
            pxf_text_printf(&out->text, "\n%s", line);
        return;
    }
    const long index = strtol(number, NULL, 10) - 1 - out->lines_before;
    pxf_source_line origin = source->lines[PXF_MAX(0, PXF_MIN(index, source->line_count - 1))];
    const char *message = skip_position(number);
    char path[PATH_MAX];
    pxf_text_printf(&out->text, "\n%s:%d: %s%s%s", pxf_printable(origin.path, path, sizeof path),
                    origin.number, place < number ? kind : "", place < number ? ": " : "", message);
    if (index != out->quoted && kind == kinds[0] && !is_quote(rest) &&
        !strstr(message, &PXF_MISSING_INCLUDE[1]))
        pxf_source_quote(source, index, column_after(number), message, &out->text);
    out->quoted = kind == kinds[0] ? index : out->quoted;
}

void pxf_source_explain(const pxf_source *source, int32_t lines_before, pxf_error *error)
{
    /* Later errors mostly follow from the first, and callers put words before the message. */
    enum { ENOUGH_BYTES = sizeof error->message * 2 / 3 };
    if (!error)
        return;
    explanation out = {.source = source, .lines_before = lines_before, .quoted = -1};
    char *rest;
    for (char *line = strtok_r(error->message, "\n", &rest); line;
         line = strtok_r(NULL, "\n", &rest)) {
        if (out.text.length > ENOUGH_BYTES && find_number(line)) {
            pxf_text_add(&out.text, "\n(and more)");
            break;
        }
        explain_line(&out, line, rest);
    }
    char path[PATH_MAX];
    pxf_error_set_lines(error, error->status, "%s does not compile as %s:%s",
                        pxf_printable(source->path, path, sizeof path),
                        pxf_language_name(source->language), pxf_text_string(&out.text));
    pxf_text_free(&out.text);
}
