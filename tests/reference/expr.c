/* `expr`, evaluated straight from its text with a whole image for each value, whose colours are a
 * vector's components. It knows plain assignments alone, and `v` only where `v` is assigned. */
#include "reference/functions.h"
#include "reference/step.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_VARIABLES = 64, LOOSEST = 1, ALPHA = 3 };

typedef struct machine {
    const char *text;
    int32_t width, height;
    struct {
        char name[REF_MAX_NAME];
        ref_image value;
    } variables[MAX_VARIABLES];
    int count;
    ref_image pixel;  /* R, G, B and A */
    int sample;       /* the colour that `v` is now */
    bool assigned[4]; /* by name, and not as `v` */
    bool samples_assigned;
} machine;

/* Some components of a value. */
typedef struct place {
    ref_image *value;
    int size, picked[4];
} place;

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

/* Reads any swizzle. */
static place narrow(machine *m, place whole)
{
    char letters[REF_MAX_NAME];
    if (!ref_take(&m->text, "."))
        return whole;
    ref_name_read(&m->text, letters);
    place part = {.value = whole.value};
    for (const char *letter = letters; *letter; letter++) {
        static const char all[] = "xyzwrgbastpq";
        part.picked[part.size++] =
            *letter == 'v' ? m->sample : whole.picked[(strchr(all, *letter) - all) % 4];
    }
    return part;
}

static place all_of(ref_image *value)
{
    return (place){value, value->colours, {0, 1, 2, 3}};
}

static bool names_pixel(const char *name)
{
    return (!name[1] && strchr("rgbav", *name)) || !strcmp(name, "rgb") || !strcmp(name, "rgba");
}

static place locate(machine *m, const char *name)
{
    const int index = find(m, name);
    if (index < m->count)
        return narrow(m, all_of(&m->variables[index].value));
    if (!names_pixel(name))
        test_fail("the reference's expr has no \"%s\" before: %s", name, m->text);
    place part = {.value = &m->pixel};
    for (; *name; name++)
        part.picked[part.size++] =
            *name == 'v' ? m->sample : 3 - (int)strcspn("abgr", (char[]){*name, 0});
    return narrow(m, part);
}

static ref_image load(place from)
{
    ref_image copy = ref_image_create(from.value->width, from.value->height, from.size, false);
    REF_EACH_PIXEL (&copy)
        for (int k = 0; k < from.size; k++)
            ref_pixel(&copy, x, y)[k] = ref_pixel(from.value, x, y)[from.picked[k]];
    return copy;
}

/* Takes the value. */
static void store(place to, ref_image value)
{
    REF_EACH_PIXEL (&value)
        for (int k = 0; k < to.size; k++)
            ref_pixel(to.value, x, y)[to.picked[k]] = ref_pixel(&value, x, y)[k % value.colours];
    ref_image_destroy(&value);
}

/* Takes the operands. */
static ref_image apply(const char *name, ref_image *operands, int count)
{
    ref_image result = {0};
    REF_EACH_PIXEL (&operands[0]) {
        ref_vector values[4];
        for (int i = 0; i < count; i++) {
            values[i].size = operands[i].colours;
            for (int k = 0; k < values[i].size; k++)
                values[i].part[k] = ref_pixel(&operands[i], x, y)[k];
        }
        const ref_vector got = ref_call_on_vectors(name, values, count);
        if (!result.samples)
            result = ref_image_create(operands->width, operands->height, got.size, false);
        memcpy(ref_pixel(&result, x, y), got.part, got.size * sizeof *got.part);
    }
    for (int i = 0; i < count; i++)
        ref_image_destroy(&operands[i]);
    return result;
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
        ref_image operands[4];
        int count = 0;
        do
            operands[count++] = expression(m);
        while (count < 4 && ref_take(&m->text, ","));
        test_require(ref_take(&m->text, ")"));
        ref_image whole = name[0] ? apply(name, operands, count) : operands[0];
        ref_image_replace(&whole, load(narrow(m, all_of(&whole))));
        return whole;
    }
    if (name[0])
        return load(locate(m, name));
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

/* What is assigned: all from the assignment's mark on. */
static ref_image assigned_value(machine *m, const place *target)
{
    char compound[2] = "";
    if (*m->text && *m->text != '=')
        compound[0] = *m->text++;
    test_require(ref_take(&m->text, "="));
    ref_image value = expression(m);
    test_require(target || !compound[0]);
    return compound[0] ? apply(compound, (ref_image[]){load(*target), value}, 2) : value;
}

/* Each colour is worked out from the pixel as it was. */
static void assign_samples(machine *m)
{
    const char *start = m->text;
    ref_image values[3];
    for (m->sample = 0; m->sample < 3; m->sample++) {
        m->text = start;
        values[m->sample] = assigned_value(m, &(place){&m->pixel, 1, {m->sample}});
    }
    for (int c = 0; c < 3; c++)
        store((place){&m->pixel, 1, {c}}, values[c]);
    m->samples_assigned = true;
}

static void statement(machine *m)
{
    char name[REF_MAX_NAME];
    ref_name_read(&m->text, name);
    const bool declares = !strcmp(name, "float") || !strncmp(name, "vec", 3);
    if (declares)
        ref_name_read(&m->text, name);
    const bool is_new = find(m, name) == m->count;
    if (declares || (is_new && !names_pixel(name))) {
        define(m, name, assigned_value(m, NULL));
    } else if (is_new && *name == 'v') {
        assign_samples(m);
    } else {
        const place target = locate(m, name);
        store(target, assigned_value(m, &target));
        for (int k = 0; target.value == &m->pixel && k < target.size; k++)
            m->assigned[target.picked[k]] = true;
    }
    test_require(ref_take(&m->text, ";") || !*m->text);
}

static ref_image rgba_of(const ref_image *image)
{
    ref_image rgba = ref_image_create(image->width, image->height, 4, false);
    REF_EACH_PIXEL (image)
        ref_read_rgba(image, x, y, ref_pixel(&rgba, x, y));
    return rgba;
}

/* Returns whether any picture is in colour. */
static bool define_given(machine *m, const ref_step *step)
{
    ref_image *column = &m->variables[define(m, "x", uniform(m, 0))].value;
    ref_image *row = &m->variables[define(m, "y", uniform(m, 0))].value;
    REF_EACH_PIXEL (column) {
        *ref_pixel(column, x, y) = ref_exact(x);
        *ref_pixel(row, x, y) = ref_exact(y);
    }
    define(m, "width", uniform(m, m->width));
    define(m, "height", uniform(m, m->height));
    define(m, "time", uniform(m, step->context.time));
    define(m, "frame", uniform(m, step->context.frame));
    bool colour = false;
    for (const ref_argument *given = step->arguments + 1; given < step->arguments + step->count;
         given++) {
        if (given->count) {
            define(m, given->name, uniform(m, given->numbers[0]));
            continue;
        }
        ref_image picture = ref_picture(step, given);
        test_require(picture.width == m->width && picture.height == m->height);
        define(m, given->name, rgba_of(&picture));
        colour |= picture.colours == 3;
        ref_image_destroy(&picture);
    }
    return colour;
}

void ref_filter_expr(ref_image *image, const ref_step *step)
{
    machine m = {.text = ref_required(step, 0, "text")->text,
                 .width = image->width,
                 .height = image->height,
                 .pixel = rgba_of(image)};
    bool colour = define_given(&m, step) || image->colours == 3;
    while (*m.text)
        statement(&m);
    colour |= !m.samples_assigned || m.assigned[0] || m.assigned[1] || m.assigned[2];
    ref_convert(image, colour ? 3 : 1, image->alpha || m.assigned[ALPHA]);
    REF_EACH_PIXEL (image)
        ref_write_rgba(image, x, y, ref_pixel(&m.pixel, x, y));
    ref_image_destroy(&m.pixel);
    for (int i = 0; i < m.count; i++)
        ref_image_destroy(&m.variables[i].value);
}
