/* Random chains: straight ones, and graphs whose branches part and meet again. */
#include "suite/patterns.h"

#include <string.h>

/* A graph has more steps, so each may cost the reference less. */
enum { MAX_PIXELS = 40000, MAX_GRAPH_PIXELS = 15000, MAX_PICTURES = 8 };

/* A crop may lie outside the image; any other refusal is a fault. */
static bool fits(const char *text, const pxf_image *input, int32_t pixels, pxf_image *shape)
{
    pxf_chain *chain = suite_chain(NULL, text);
    pxf_status status = pxf_chain_output(chain, input, shape, &test_error);
    pxf_chain_destroy(chain);
    if (status != PXF_OK && !(status == PXF_ERROR_CHAIN && strstr(test_error.message, "outside")))
        test_fail("%s on %s:\n%s", text, test_describe(input), test_error.message);
    return status == PXF_OK && (int64_t)shape->width * shape->height <= pixels;
}

static const char *followed_by(const char *text, const char *step)
{
    return test_format("%s%s%s", text, *text ? " | " : "", step);
}

const char *suite_random_chain(test_random *random, const pxf_image *input, int steps)
{
    const char *text = "";
    while (steps > 0) {
        const char *longer = followed_by(text, suite_random_step(random, NULL));
        pxf_image shape;
        if (fits(longer, input, MAX_PIXELS, &shape)) {
            text = longer;
            steps--;
        }
    }
    return text;
}

typedef struct drawing {
    test_random *random;
    suite_names names;
    /* Picture 0 is the input, and the one after the last is being drawn. */
    pxf_image shapes[MAX_PICTURES + 1];
    const char *texts[MAX_PICTURES + 1], *statements;
    int32_t count;
} drawing;

static bool same_size(const pxf_image *a, const pxf_image *b)
{
    return a->width == b->width && a->height == b->height;
}

static bool add_step(drawing *d, const char *step)
{
    const char *longer = followed_by(d->texts[d->count], step);
    const char *whole = test_format("%s%s%s", d->names.variables, d->statements, longer);
    pxf_image shape;
    if (!fits(whole, d->shapes, MAX_GRAPH_PIXELS + d->shapes->width * d->shapes->height, &shape))
        return false;
    d->texts[d->count] = longer;
    d->shapes[d->count] = shape;
    return true;
}

static void draw_step(drawing *d, bool joins)
{
    d->names.same_size_count = 0;
    for (int32_t i = 0; i < d->count; i++)
        if (same_size(&d->shapes[i], &d->shapes[d->count]))
            d->names.same_size[d->names.same_size_count++] = d->names.any[i];
    const char *step;
    do
        step = (joins ? suite_random_join : suite_random_step)(d->random, &d->names);
    while (!add_step(d, step));
}

/* Only pictures of one size can meet in most filters. */
static void match_size(drawing *d)
{
    const pxf_image *model = &d->shapes[test_random_int(d->random, 0, d->count - 1)];
    const pxf_image *now = &d->shapes[d->count];
    const int32_t spare[2] = {now->width - model->width, now->height - model->height};
    const bool moves = test_random_chance(d->random, 0.6);
    if (same_size(model, now))
        return;
    const char *pattern = moves && spare[0] >= 0 && spare[1] >= 0
                              ? test_format("crop(#(0 %d), #(0 %d), %d, %d)", spare[0], spare[1],
                                            model->width, model->height)
                          : moves && spare[0] <= 0 && spare[1] <= 0
                              ? test_format("pad({%d, 0, 0, %d;0, %d, %d, 0})", -spare[0],
                                            -spare[1], -spare[1], -spare[0])
                              : test_format("resize(%d, %d, method={lanczos;linear;area;nearest})",
                                            model->width, model->height);
    add_step(d, suite_random_text(d->random, pattern));
}

/* The result starts from the latest picture more often than not, and joins another. */
static void draw_statement(drawing *d, bool is_result)
{
    test_random *random = d->random;
    const int32_t start = test_random_chance(random, is_result ? 0.7 : 0.4)
                              ? d->count - 1
                              : test_random_int(random, 0, d->count - 1);
    d->texts[d->count] = start || test_random_chance(random, 0.2) ? d->names.any[start] : "";
    d->shapes[d->count] = d->shapes[start];
    const int32_t steps = test_random_int(random, 1, 2);
    for (int32_t i = 0; i < steps; i++)
        draw_step(d, is_result ? i == 0 || test_random_chance(random, 0.4)
                               : d->count > 1 && test_random_chance(random, 0.3));
    if (!is_result && test_random_chance(random, 0.7))
        match_size(d);
}

const char *suite_random_graph(test_random *random, const pxf_image *input, int pictures,
                               bool remembers)
{
    drawing d = {
        .random = random,
        .names = {.any = {"$input"}, .any_count = 1, .remembers = remembers, .variables = ""},
        .shapes = {*input},
        .statements = "",
        .count = 1};
    test_require(pictures < MAX_PICTURES);
    for (; d.count <= pictures; d.count++) {
        draw_statement(&d, false);
        const char *name = d.names.any[d.names.any_count++] = test_format("$p%d", d.count);
        const char *statement = test_format("%s = %s; ", name, d.texts[d.count]);
        /* Names may be defined in any order. */
        d.statements = test_random_chance(random, 0.7)
                           ? test_format("%s%s", d.statements, statement)
                           : test_format("%s%s", statement, d.statements);
    }
    draw_statement(&d, true);
    return test_format("%s%s%s", d.names.variables, d.statements, d.texts[d.count]);
}
