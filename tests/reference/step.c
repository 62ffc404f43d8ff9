/* Reads the text of steps. */
#include "reference/step.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static void skip_space(const char **text)
{
    while (isspace((unsigned char)**text))
        ++*text;
}

bool ref_take(const char **text, const char *token)
{
    skip_space(text);
    if (strncmp(*text, token, strlen(token)) != 0)
        return false;
    *text += strlen(token);
    skip_space(text);
    return true;
}

void ref_name_read(const char **text, char name[REF_MAX_NAME])
{
    skip_space(text);
    int length = 0;
    if (!isdigit((unsigned char)**text))
        while (length < REF_MAX_NAME - 1 && (isalnum((unsigned char)**text) || **text == '_'))
            name[length++] = *(*text)++;
    name[length] = 0;
    skip_space(text);
}

static void read_numbers(const char **text, const ref_scope *scope, ref_argument *argument,
                         int depth)
{
    if (ref_take(text, "[")) {
        argument->rows += depth == 1;
        do
            read_numbers(text, scope, argument, depth + 1);
        while (ref_take(text, ","));
        test_require(ref_take(text, "]"));
        return;
    }
    double *grown = realloc(argument->numbers, (argument->count + 1) * sizeof *grown);
    test_require(grown);
    argument->numbers = grown;
    grown[argument->count++] = ref_arithmetic(text, scope);
}

/* The length of the word or the picture that comes next; 0 for arithmetic. */
static size_t word_length(const char *text, const ref_scope *scope)
{
    char name[REF_MAX_NAME];
    const char *after = text;
    ref_name_read(&after, name);
    if (strcmp(name, "previous") == 0)
        return strcspn(text, ")") + 1;
    const bool is_word = name[0] && *after != '(' && !ref_variable(scope, name);
    return is_word || *text == '$' ? strcspn(text, ",) ") : 0;
}

void ref_argument_read(const char **text, const ref_scope *scope, ref_argument *argument)
{
    const char *start = *text;
    ref_name_read(text, argument->name);
    if (!ref_take(text, "=")) {
        argument->name[0] = 0;
        *text = start;
    }
    if (**text == '"' || **text == '\'') {
        const char *close = strchr(*text + 1, **text);
        test_require(close);
        argument->text = strndup(*text + 1, close - *text - 1);
        *text = close + 1;
    } else if (word_length(*text, scope)) {
        size_t length = word_length(*text, scope);
        argument->text = strndup(*text, length);
        *text += length;
    } else {
        read_numbers(text, scope, argument, 0);
    }
}

bool ref_step_read(const char **text, const ref_scope *scope, ref_step *step)
{
    ref_name_read(text, step->name);
    if (!step->name[0]) {
        test_require(!**text || **text == ';');
        return false;
    }
    if (ref_take(text, "(") && !ref_take(text, ")")) {
        do {
            test_require(step->count < REF_MAX_ARGUMENTS);
            ref_argument_read(text, scope, &step->arguments[step->count++]);
        } while (ref_take(text, ","));
        test_require(ref_take(text, ")"));
    }
    test_require(ref_take(text, "|") || !**text || **text == ';');
    return true;
}

void ref_step_clear(ref_step *step)
{
    for (; step->count > 0; step->count--) {
        ref_argument *last = &step->arguments[step->count - 1];
        free(last->text);
        free(last->numbers);
        *last = (ref_argument){0};
    }
}

const ref_argument *ref_given(const ref_step *step, int position, const char *name)
{
    for (int i = 0; i < step->count; i++) {
        const ref_argument *argument = &step->arguments[i];
        if (argument->name[0] ? strcmp(argument->name, name) == 0 : i == position)
            return argument;
    }
    return NULL;
}

const ref_argument *ref_required(const ref_step *step, int position, const char *name)
{
    const ref_argument *argument = ref_given(step, position, name);
    if (!argument)
        test_fail("the reference's %s needs %s", step->name, name);
    return argument;
}

double ref_number(const ref_step *step, int position, const char *name, double otherwise)
{
    const ref_argument *argument = ref_given(step, position, name);
    test_require(argument ? argument->count == 1 : !isnan(otherwise));
    return argument ? argument->numbers[0] : otherwise;
}

int ref_choice(const ref_step *step, int position, const char *name, const char *const *choices)
{
    const ref_argument *argument = ref_given(step, position, name);
    for (int i = 0; choices[i]; i++)
        if (!argument || (argument->text && strcmp(argument->text, choices[i]) == 0))
            return i;
    test_fail("the reference's %s has no such %s", step->name, name);
}

static const char *hex_of(const char *colour)
{
    static const char *const names[][2] = {
        {"black", "#000000"},         {"white", "#ffffff"}, {"gray", "#808080"},
        {"red", "#ff0000"},           {"navy", "#000080"},  {"orange", "#ffa500"},
        {"transparent", "#00000000"},
    };
    for (size_t i = 0; i < TEST_COUNT(names); i++)
        if (strcmp(colour, names[i][0]) == 0)
            return names[i][1];
    test_require(colour[0] == '#');
    return colour;
}

bool ref_colour(const ref_step *step, int position, double rgba[4])
{
    const ref_argument *argument = ref_given(step, position, "color");
    if (!argument)
        return false;
    rgba[3] = 1;
    if (!argument->text) {
        test_require(argument->count == 3 || argument->count == 4);
        memcpy(rgba, argument->numbers, argument->count * sizeof *rgba);
        return true;
    }
    const char *hex = hex_of(argument->text) + 1;
    size_t digits = strlen(hex) == 3 ? 1 : 2;
    for (size_t c = 0; c < 4 && hex[c * digits]; c++) {
        char pair[] = {hex[c * digits], hex[c * digits + digits - 1], 0};
        rgba[c] = (double)strtol(pair, NULL, 16) / 255;
    }
    return true;
}
