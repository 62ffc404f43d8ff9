/* Arithmetic in values: sums, products, brackets, a few functions, and names. */
#include "reference/step.h"

#include <stdlib.h>
#include <string.h>

static double call(const char **text, const char *name, const ref_scope *scope)
{
    const double a = ref_arithmetic(text, scope);
    const double b = ref_take(text, ",") ? ref_arithmetic(text, scope) : NAN;
    test_require(ref_take(text, ")"));
    if (!name[0])
        return a;
    if (strcmp(name, "min") == 0 || strcmp(name, "max") == 0)
        return name[1] == 'i' ? fmin(a, b) : fmax(a, b);
    if (strcmp(name, "cos") == 0)
        return cos(a);
    test_fail("the reference's arithmetic has no %s", name);
}

const double *ref_variable(const ref_scope *scope, const char *name)
{
    for (int i = 0; i < scope->count; i++)
        if (strcmp(scope->names[i], name) == 0)
            return &scope->values[i];
    return NULL;
}

void ref_variable_set(ref_scope *scope, const char *name, double value)
{
    const double *known = ref_variable(scope, name);
    const int index = known ? (int)(known - scope->values) : scope->count++;
    test_require(index < REF_MAX_VARIABLES);
    memcpy(scope->names[index], name, strlen(name) + 1);
    scope->values[index] = value;
}

static double factor(const char **text, const ref_scope *scope)
{
    if (ref_take(text, "-"))
        return -factor(text, scope);
    char name[REF_MAX_NAME], *end;
    ref_name_read(text, name);
    if (ref_take(text, "("))
        return call(text, name, scope);
    if (name[0]) {
        const double *value = ref_variable(scope, name);
        if (!value)
            test_fail("the reference has no variable named %s", name);
        return *value;
    }
    const double number = strtod(*text, &end);
    test_require(end != *text);
    *text = end;
    return number;
}

static double product(const char **text, const ref_scope *scope)
{
    for (double value = factor(text, scope);;) {
        if (ref_take(text, "*"))
            value *= factor(text, scope);
        else if (ref_take(text, "/"))
            value /= factor(text, scope);
        else
            return value;
    }
}

double ref_arithmetic(const char **text, const ref_scope *scope)
{
    for (double value = product(text, scope);;) {
        if (ref_take(text, "+"))
            value += product(text, scope);
        else if (ref_take(text, "-"))
            value -= product(text, scope);
        else
            return value;
    }
}
