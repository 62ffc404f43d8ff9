/* Runs a chain's statements, each when its picture is first read, as on the first frame. */
#include "reference/step.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_STATEMENTS = 128 };

typedef struct ref_statement {
    char name[REF_MAX_NAME]; /* empty for the result */
    const char *text;
    int first_step;
    ref_image picture;
} ref_statement;

struct ref_chain {
    ref_statement statements[MAX_STATEMENTS];
    int count;
    ref_scope scope;
    const pxf_image *input;
    const bool *paired;
    ref_context context;
};

static ref_image copy_of(const ref_image *image)
{
    ref_image copy = *image;
    copy.samples = ref_image_like(image, image->width, image->height).samples;
    memcpy(copy.samples, image->samples,
           (size_t)image->width * image->height * ref_channels(image) * sizeof(ref_real));
    return copy;
}

static ref_filter *filter_named(const char *name)
{
#define MATCH(filter)                                                                              \
    if (strcmp(name, #filter) == 0)                                                                \
        return ref_filter_##filter;
    REF_FILTERS(MATCH)
    test_fail("the reference has no filter named %s", name);
}

/* Steps may be merged and reordered, so no sample between two of them is sure to be exact. */
static void add_rounding(ref_image *image)
{
    REF_EACH_PIXEL (image)
        for (int c = 0; c < ref_channels(image); c++) {
            ref_real *v = &ref_pixel(image, x, y)[c];
            v->noise = ref_larger(REF_ROUNDING * fabs(v->value), v->noise);
        }
}

/* With a chance, the result has the channels of both outcomes. */
static void run_step(ref_image *image, ref_step *step)
{
    ref_filter *filter = filter_named(step->name);
    const ref_argument *given = ref_given(step, REF_BY_NAME, "chance");
    const double chance = given ? given->numbers[0] : 1;
    test_require(!given || (given == &step->arguments[step->count - 1] && chance == (chance > 0)));
    step->count -= given != NULL;
    add_rounding(image);
    ref_image other = given ? copy_of(image) : (ref_image){0};
    const bool only_moved = image->only_moved;
    /* A crop that is left out need not fit. */
    if (chance > 0 || filter != ref_filter_crop)
        filter(chance > 0 ? image : &other, step);
    if (given)
        ref_convert(image, other.colours == 3 ? 3 : image->colours, other.alpha || image->alpha);
    image->only_moved =
        only_moved && (chance == 0 || filter == ref_filter_crop || filter == ref_filter_flip ||
                       filter == ref_filter_rotate || filter == ref_filter_resize ||
                       filter == ref_filter_fit || filter == ref_filter_random_crop);
    ref_image_destroy(&other);
    step->count += given != NULL;
}

static ref_image load(const ref_chain *chain, const pxf_image *pixels)
{
    bool paired[2];
    for (int axis = 0; axis < 2; axis++)
        paired[axis] = chain->paired[axis] && ref_same_sampling(pixels, chain->input, axis);
    ref_image image = ref_load(pixels, paired);
    image.only_moved = pixels == chain->input;
    return image;
}

static ref_image read_picture(ref_chain *chain, const char **text);

static bool has_start(const char *statement)
{
    return *statement == '$' || strncmp(statement, "previous(", strlen("previous(")) == 0;
}

static ref_image run_statement(ref_chain *chain, ref_statement *statement)
{
    if (statement->picture.samples)
        return copy_of(&statement->picture);
    const char *text = statement->text;
    ref_image image = has_start(text) ? read_picture(chain, &text) : load(chain, chain->input);
    ref_take(&text, "|");
    bool interpolates = false;
    ref_step step = {.place = statement->first_step,
                     .context = chain->context,
                     .bins = chain->input->type == PXF_U8 ? 256 : 65536,
                     .type = chain->input->type,
                     .chain = chain,
                     .interpolates = &interpolates};
    for (;;) {
        ref_variable_set(&chain->scope, "width", image.width);
        ref_variable_set(&chain->scope, "height", image.height);
        if (!ref_step_read(&text, &chain->scope, &step))
            break;
        run_step(&image, &step);
        step.place++;
        ref_step_clear(&step);
    }
    image.interpolated |= interpolates;
    if (statement->name[0])
        statement->picture = copy_of(&image);
    return image;
}

/* A colour takes the size and the channels of the picture that it stands for. */
static ref_image read_start(ref_chain *chain, const char **text, const char *remembered)
{
    if (**text == '$')
        return read_picture(chain, text);
    ref_step step = {.count = 1};
    double rgba[4];
    ref_argument_read(text, &chain->scope, step.arguments);
    ref_colour(&step, 0, rgba);
    ref_step_clear(&step);
    ref_image image = read_picture(chain, &remembered);
    ref_convert(&image, rgba[0] != rgba[1] || rgba[0] != rgba[2] ? 3 : image.colours,
                image.alpha || rgba[3] != 1);
    const ref_real colour[4] = {ref_constant(rgba[0]), ref_constant(rgba[1]), ref_constant(rgba[2]),
                                ref_constant(rgba[3])};
    REF_EACH_PIXEL (&image)
        ref_write_rgba(&image, x, y, colour);
    return image;
}

static ref_image read_picture(ref_chain *chain, const char **text)
{
    char name[REF_MAX_NAME];
    const bool previous = ref_take(text, "previous(");
    const char *start = *text;
    test_require(ref_take(text, "$"));
    ref_name_read(text, name);
    if (previous) {
        const bool has_start = ref_take(text, ",") && ref_take(text, "start=");
        ref_image image = has_start ? read_start(chain, text, start) : load(chain, chain->input);
        test_require(ref_take(text, ")"));
        return image;
    }
    for (int i = 0; i < chain->count; i++)
        if (strcmp(chain->statements[i].name, name) == 0)
            return run_statement(chain, &chain->statements[i]);
    if (strcmp(name, "input") == 0)
        return load(chain, chain->input);
    test_require(chain->context.bound);
    return load(chain, chain->context.bound(name));
}

ref_image ref_picture(const ref_step *step, const ref_argument *argument)
{
    const char *text = argument->text;
    test_require(text);
    ref_image image = read_picture(step->chain, &text);
    add_rounding(&image);
    *step->interpolates |= image.interpolated;
    return image;
}

/* Adds its steps to `steps`. */
static const char *past_statement(const char *text, int *steps)
{
    *steps += !has_start(text);
    for (char quote = 0; *text && (quote || *text != ';'); text++) {
        if (quote ? *text == quote : *text == '"' || *text == '\'')
            quote = quote ? 0 : *text;
        *steps += !quote && *text == '|';
    }
    return text;
}

static void read_statements(ref_chain *chain, const char *text)
{
    int steps = 0;
    do {
        char name[REF_MAX_NAME];
        const bool is_picture = ref_take(&text, "$");
        const char *start = text - is_picture;
        ref_name_read(&text, name);
        const bool is_named = ref_take(&text, "=");
        if (is_named && !is_picture) {
            ref_variable_set(&chain->scope, name, ref_arithmetic(&text, &chain->scope));
            continue;
        }
        test_require(chain->count < MAX_STATEMENTS);
        ref_statement *statement = &chain->statements[chain->count++];
        if (is_named)
            memcpy(statement->name, name, sizeof name);
        statement->text = is_named ? text : start;
        statement->first_step = steps;
        text = past_statement(statement->text, &steps);
    } while (ref_take(&text, ";") && *text);
}

static ref_image run_chain(const char *text, const pxf_image *input, const bool paired[2],
                           const ref_context *context)
{
    ref_chain chain = {.input = input, .paired = paired};
    if (context)
        chain.context = *context;
    ref_variable_set(&chain.scope, "time", chain.context.time);
    ref_variable_set(&chain.scope, "frame", chain.context.frame);
    ref_variable_set(&chain.scope, "width", input->width);
    ref_variable_set(&chain.scope, "height", input->height);
    read_statements(&chain, text);
    ref_image image = run_statement(&chain, &chain.statements[chain.count - 1]);
    for (int i = 0; i < chain.count; i++)
        ref_image_destroy(&chain.statements[i].picture);
    image.only_moved &= !image.interpolated;
    memcpy(image.paired, paired, sizeof image.paired);
    return image;
}

ref_image ref_run(const char *chain, const pxf_image *input, const ref_context *context)
{
    const pxf_image *output = context ? context->output : NULL;
    const bool paired[2] = {output && ref_same_sampling(input, output, 0),
                            output && ref_same_sampling(input, output, 1)};
    ref_image image = run_chain(chain, input, paired, context);
    if (image.interpolated && (paired[0] || paired[1]))
        ref_image_replace(&image, run_chain(chain, input, (bool[2]){false}, context));
    image.only_moved &= paired[0] && paired[1] && ref_same_coding(input, output);
    return image;
}
