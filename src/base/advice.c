#include "base/advice.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const char *find_spelling(const pxf_option_name *names, const char *option, size_t length)
{
    for (; names && names->option; names++)
        if (strlen(names->option) == length && memcmp(names->option, option, length) == 0)
            return names->spelling ? names->spelling : names->option;
    return NULL;
}

const char *pxf_option_spelling(const pxf_option_name *names, const char *option)
{
    const char *spelling = find_spelling(names, option, strlen(option));
    return spelling ? spelling : option;
}

static void append(pxf_advice *advice, const char *words, size_t length)
{
    size_t used = strlen(advice->text);
    snprintf(advice->text + used, sizeof advice->text - used, "%.*s", (int)length, words);
}

pxf_advice pxf_advise(const pxf_option_name *names, const char *format, ...)
{
    pxf_advice clause, spelled = {0};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(clause.text, sizeof clause.text, format, arguments);
    va_end(arguments);
    const char *rest = clause.text;
    for (const char *open; (open = strchr(rest, '{'));) {
        const char *option = open + 1, *value = option + strcspn(option, "=}");
        const char *close = value + strcspn(value, "}");
        assert(*close == '}');
        const char *spelling = find_spelling(names, option, (size_t)(value - option));
        if (!spelling)
            return (pxf_advice){0};
        append(&spelled, rest, (size_t)(open - rest));
        append(&spelled, spelling, strlen(spelling));
        if (*value == '=') {
            append(&spelled, spelling[0] == '-' ? " " : "=", 1);
            append(&spelled, value + 1, (size_t)(close - value - 1));
        }
        rest = close + 1;
    }
    append(&spelled, rest, strlen(rest));
    return spelled;
}
