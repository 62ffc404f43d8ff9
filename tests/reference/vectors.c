/* GLSL's vectors, as its specification defines their functions. */
#include "reference/functions.h"

#include <string.h>

static ref_vector number(ref_real value)
{
    return (ref_vector){{value}, 1};
}

static ref_vector each(const char *name, const ref_vector *operands, int count)
{
    ref_vector result = {.size = 1};
    for (int i = 0; i < count; i++)
        result.size = operands[i].size > 1 ? operands[i].size : result.size;
    for (int k = 0; k < result.size; k++) {
        ref_real values[3];
        for (int i = 0; i < count; i++)
            values[i] = operands[i].part[operands[i].size > 1 ? k : 0];
        result.part[k] = ref_call(name, values, count);
    }
    return result;
}

#define EACH(name, ...)                                                                            \
    each(name, (ref_vector[]){__VA_ARGS__},                                                        \
         (int)(sizeof((ref_vector[]){__VA_ARGS__}) / sizeof(ref_vector)))

static ref_vector fold(const char *name, double start, ref_vector a)
{
    ref_vector result = number(ref_exact(start));
    for (int k = 0; k < a.size; k++)
        result = EACH(name, result, number(a.part[k]));
    return result;
}

static ref_vector dot(ref_vector a, ref_vector b)
{
    return fold("+", 0, EACH("*", a, b));
}

static ref_vector length(ref_vector a)
{
    return EACH("sqrt", dot(a, a));
}

static ref_vector rotated(ref_vector a)
{
    return (ref_vector){{a.part[1], a.part[2], a.part[0]}, 3};
}

static ref_vector construct(int size, const ref_vector *operands, int count)
{
    ref_vector result = {.size = 0};
    while (result.size < size)
        for (int i = 0; i < count; i++)
            for (int k = 0; k < operands[i].size && result.size < size; k++)
                result.part[result.size++] = operands[i].part[k];
    return result;
}

#define CASE(text, result)                                                                         \
    if (strcmp(name, text) == 0)                                                                   \
    return result

ref_vector ref_call_on_vectors(const char *name, const ref_vector *operands, int count)
{
    if (strncmp(name, "vec", 3) == 0)
        return construct(name[3] - '0', operands, count);
    const ref_vector a = operands[0], b = operands[count > 1];
    if (a.size == 1 && b.size == 1)
        return each(name, operands, count);
    CASE("dot", dot(a, b));
    CASE("length", length(a));
    CASE("distance", length(EACH("-", a, b)));
    CASE("normalize", EACH("/", a, length(a)));
    CASE("cross", rotated(EACH("-", EACH("*", a, rotated(b)), EACH("*", rotated(a), b))));
    CASE("reflect", EACH("-", a, EACH("*", EACH("+", b, b), dot(a, b))));
    CASE("any", fold("||", 0, a));
    CASE("all", fold("&&", 1, a));
    CASE("lessThan", EACH("<", a, b));
    CASE("greaterThan", EACH(">", a, b));
    CASE("==", fold("&&", 1, EACH("==", a, b)));
    CASE("!=", fold("||", 0, EACH("!=", a, b)));
    return each(name, operands, count);
}
