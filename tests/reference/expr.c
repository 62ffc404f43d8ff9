/* `expr`, evaluated straight from its text with a whole image for each value. */
#include "reference/functions.h"
#include "reference/step.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_VARIABLES = 64, LOOSEST = 1 };

typedef struct machine {
    const char *text;
    int32_t width, height;
    struct {
        char name[REF_MAX_NAME];
        ref_image value;
        bool assigned;
    } variables[MAX_VARIABLES];
    int count;
} machine;

/* C's, with each before any that is its prefix. */
static const struct {
    const char *token;
    int binding;
} operators[] = {
    {"||", 1}, {"&&", 2}, {"==", 6}, {"!=", 6}, {"<=", 7}, {">=", 7},
    {"<<", 8}, {">>", 8}, {"|", 3},  {"^", 4},  {"&", 5},  {"<", 7},
    {">", 7},  {"+", 9},  {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10},
};

static ref_image uniform(const machine *m, double value)
{
    ref_image plane = ref_image_create(m->width, m->height, 1, false);
    REF_EACH_COLOUR (&plane, v)
        *v = ref_constant(value);
    return plane;
}

static int find(const machine *m, const char *name)
{
    int index = 0;
    while (index < m->count && strcmp(m->variables[index].name, name) != 0)
        index++;
    return index;
}

/* Takes the value, and returns the variable's index. */
static int define(machine *m, const char *name, ref_image value)
{
    int index = find(m, name);
    test_require(index < MAX_VARIABLES);
    m->count += index == m->count;
    snprintf(m->variables[index].name, REF_MAX_NAME, "%s", name);
    ref_image_replace(&m->variables[index].value, value);
    return index;
}

static ref_image variable(const machine *m, const char *name)
{
    int index = find(m, name);
    if (index == m->count)
        test_fail("the reference's expr has no \"%s\" before: %s", name, m->text);
    ref_image copy = uniform(m, 0);
    memcpy(copy.samples, m->variables[index].value.samples,
           sizeof(ref_real) * m->width * m->height);
    return copy;
}

/* Takes the operands. */
static ref_image apply(const char *name, ref_image *operands, int count)
{
    REF_EACH_PIXEL (&operands[0]) {
        ref_real values[3];
        for (int i = 0; i < count; i++)
            values[i] = *ref_pixel(&operands[i], x, y);
        *ref_pixel(&operands[0], x, y) = ref_call(name, values, count);
    }
    for (int i = 1; i < count; i++)
        ref_image_destroy(&operands[i]);
    return operands[0];
}

static ref_image expression(machine *m);

static ref_image operand(machine *m)
{
    static const char *const prefixes[] = {"-", "+", "!", "~"};
    for (size_t i = 0; i < TEST_COUNT(prefixes); i++)
        if (ref_take(&m->text, prefixes[i]))
            return apply(prefixes[i], (ref_image[]){operand(m)}, 1);
    char name[REF_MAX_NAME];
    ref_name_read(&m->text, name);
    if (ref_take(&m->text, "(")) {
        ref_image operands[3];
        int count = 0;
        do
            operands[count++] = expression(m);
        while (count < 3 && ref_take(&m->text, ","));
        test_require(ref_take(&m->text, ")"));
        return name[0] ? apply(name, operands, count) : operands[0];
    }
    if (name[0])
        return variable(m, name);
    char *end;
    double number = strtod(m->text, &end);
    test_require(end != m->text);
    m->text = end;
    return uniform(m, number);
}

static ref_image binary(machine *m, int loosest)
{
    ref_image left = operand(m);
    for (;;) {
        const char *before = m->text;
        size_t i = 0;
        while (i < TEST_COUNT(operators) && !ref_take(&m->text, operators[i].token))
            i++;
        if (i == TEST_COUNT(operators) || operators[i].binding < loosest) {
            m->text = before;
            return left;
        }
        ref_image right = binary(m, operators[i].binding + 1);
        left = apply(operators[i].token, (ref_image[]){left, right}, 2);
    }
}

static ref_image expression(machine *m)
{
    ref_image operands[3] = {binary(m, LOOSEST)};
    if (!ref_take(&m->text, "?"))
        return operands[0];
    operands[1] = expression(m);
    test_require(ref_take(&m->text, ":"));
    operands[2] = expression(m);
    return apply("?", operands, 3);
}

static void statement(machine *m)
{
    char name[REF_MAX_NAME], compound[2] = "";
    ref_name_read(&m->text, name);
    if (*m->text && *m->text != '=')
        compound[0] = *m->text++;
    test_require(ref_take(&m->text, "="));
    ref_image value = expression(m);
    if (compound[0])
        value = apply(compound, (ref_image[]){variable(m, name), value}, 2);
    m->variables[define(m, name, value)].assigned = true;
    test_require(ref_take(&m->text, ";") || !*m->text);
}

void ref_filter_expr(ref_image *image, const ref_step *step)
{
    enum { ALPHA = 3, X, Y };
    machine m = {.text = ref_required(step, 0, "text")->text,
                 .width = image->width,
                 .height = image->height};
    const struct {
        const char *name;
        double value;
    } ours[] = {{"r", 0},
                {"g", 0},
                {"b", 0},
                {"a", 0},
                {"x", 0},
                {"y", 0},
                {"width", m.width},
                {"height", m.height},
                {"time", step->context.time},
                {"frame", step->context.frame}};
    for (size_t i = 0; i < TEST_COUNT(ours); i++)
        define(&m, ours[i].name, uniform(&m, ours[i].value));
    REF_EACH_PIXEL (image) {
        ref_real values[] = {[X] = ref_exact(x), [Y] = ref_exact(y)};
        ref_read_rgba(image, x, y, values);
        for (int i = 0; i <= Y; i++)
            *ref_pixel(&m.variables[i].value, x, y) = values[i];
    }
    for (int i = 1; i < step->count; i++)
        define(&m, step->arguments[i].name, uniform(&m, step->arguments[i].numbers[0]));
    while (*m.text)
        statement(&m);
    ref_convert(image, 3, image->alpha || m.variables[ALPHA].assigned);
    REF_EACH_PIXEL (image)
        for (int c = 0; c < ref_channels(image); c++)
            ref_pixel(image, x, y)[c] = *ref_pixel(&m.variables[c].value, x, y);
    for (int i = 0; i < m.count; i++)
        ref_image_destroy(&m.variables[i].value);
}
