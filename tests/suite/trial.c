#include "suite/suite.h"

#include <stdlib.h>
#include <string.h>

/* Fails unless the call succeeds, and says what was being run. */
#define must(call, what)                                                                           \
    ((call) == PXF_OK ? (void)0 : test_fail("%s:\n%s", what, test_error.message))

pxf_chain *suite_chain(pxf_device *device, const char *text)
{
    pxf_chain_options options = {.size = sizeof options, .directory = suite_context()->directory};
    pxf_chain *chain;
    must(pxf_chain_create(device ? device : suite.device, text, &options, &chain, &test_error),
         text);
    const pxf_read_info *read;
    for (int32_t i = 0; (read = pxf_chain_read(chain, i)); i++)
        if (read->unknown)
            must(pxf_chain_bind(chain, read->name, suite_context()->bound(read->name + 1),
                                &test_error),
                 text);
    return chain;
}

static const char *text_of(const pxf_chain *chain)
{
    char *made = pxf_chain_text(chain, -1);
    const char *text = test_format("%s", made ? made : "?");
    pxf_free(made);
    return text;
}

const char *suite_describe(const char *text, const pxf_image *input, const pxf_image *output)
{
    const pxf_device_info *device = pxf_device_describe(suite.device);
    return test_format("%.2000s\n  from %s to %s on %s (%s), seed %llu", text, test_describe(input),
                       test_describe(output), device->id,
                       suite.on_cpu ? device->driver : device->name,
                       (unsigned long long)suite.seed);
}

pxf_run_options suite_seeded(void)
{
    static const uint64_t seed = REF_SEED;
    return (pxf_run_options){.size = sizeof(pxf_run_options), .seed = &seed};
}

static pxf_image result_shape(pxf_chain *chain, const pxf_image *input)
{
    pxf_image shape;
    const pxf_run_options options = suite_seeded();
    must(pxf_chain_output_with(chain, input, &options, &shape, &test_error),
         test_format("%s on %s", text_of(chain), test_describe(input)));
    return shape;
}

test_image suite_output(pxf_chain *chain, const pxf_image *input, pxf_type type,
                        test_placement placement)
{
    pxf_image shape = result_shape(chain, input);
    shape.type = type;
    return test_image_create(shape, placement);
}

void suite_run(pxf_chain *chain, const pxf_image *input, const pxf_image *output)
{
    const pxf_run_options options = suite_seeded();
    must(pxf_chain_run_with(chain, input, output, &options, &test_error),
         suite_describe(text_of(chain), input, output));
}

void suite_run_on_pointers(pxf_chain *chain, const test_image *input, const test_image *output)
{
    test_mirror from = test_mirror_create(suite.device, input);
    test_mirror to = test_mirror_create(suite.device, output);
    suite_run(chain, &from.image, &to.image);
    test_mirror_destroy(&from);
    test_mirror_destroy(&to);
}

test_image suite_result(pxf_chain *chain, const pxf_image *input, pxf_type type)
{
    test_image output = suite_output(chain, input, type, TEST_PACKED);
    suite_run(chain, input, &output.image);
    return output;
}

test_image suite_result_of(const char *text, const pxf_image *input, pxf_type type)
{
    pxf_chain *chain = suite_chain(NULL, text);
    test_image output = suite_result(chain, input, type);
    pxf_chain_destroy(chain);
    return output;
}

ref_verdict suite_judge_against(const ref_image *wanted, const char *text, const pxf_image *input,
                                const pxf_image *output, bool random_input)
{
    if (wanted->width != output->width || wanted->height != output->height)
        test_fail("%s\n  the size should be %dx%d", suite_describe(text, input, output),
                  wanted->width, wanted->height);
    if (suite.blind)
        return (ref_verdict){.samples = 1};
    ref_verdict verdict = ref_judge(wanted, output, random_input);
    if (verdict.fault)
        test_fail("%s\n  %s", suite_describe(text, input, output), verdict.fault);
    return verdict;
}

static ref_image reference_for(const char *text, const pxf_image *input, const pxf_image *output)
{
    ref_context context = *suite_context();
    context.output = output;
    return ref_run(text, input, &context);
}

ref_verdict suite_judge(const char *text, const pxf_image *input, const pxf_image *output,
                        bool random_input)
{
    ref_image wanted = reference_for(text, input, output);
    ref_verdict verdict = suite_judge_against(&wanted, text, input, output, random_input);
    ref_image_destroy(&wanted);
    return verdict;
}

static bool is_blue_first(pxf_layout layout)
{
    return layout == PXF_BGR || layout == PXF_BGRA || layout == PXF_BGRX;
}

static bool layout_suits(pxf_layout output, const ref_image *wanted, pxf_layout input)
{
    if (test_has_alpha(output) != wanted->alpha)
        return false;
    if (test_is_yuv(output))
        return output == input;
    if (test_channels(output) < 3)
        return wanted->colours == 1;
    return wanted->colours == 3 && is_blue_first(output) == is_blue_first(input);
}

ref_verdict suite_trial_at(pxf_chain *chain, const char *text, pxf_image shape, pxf_type type,
                           suite_places places, int variant)
{
    bool random = variant % 2 == 0;
    test_image input = test_image_create(shape, places.input);
    (random ? test_fill_random : suite_fill_patchy)(&input.image, suite_seed(text, variant));
    test_image output = suite_output(chain, &input.image, type, places.output);
    ref_image wanted = reference_for(text, &input.image, &output.image);
    if (!layout_suits(output.image.layout, &wanted, shape.layout))
        test_fail("%s\n  the result should have %d colours and %s alpha, in the input's order",
                  suite_describe(text, &input.image, &output.image), wanted.colours,
                  wanted.alpha ? "an" : "no");
    if (suite.pointers)
        suite_run_on_pointers(chain, &input, &output);
    else
        suite_run(chain, &input.image, &output.image);
    ref_verdict verdict = suite_judge_against(&wanted, text, &input.image, &output.image, random);
    ref_image_destroy(&wanted);
    test_image_destroy(&input);
    test_image_destroy(&output);
    return verdict;
}

ref_verdict suite_trial(pxf_chain *chain, const char *text, pxf_image shape, pxf_type type,
                        int variant)
{
    return suite_trial_at(chain, text, shape, type, suite_places_for(EVERY, variant), variant);
}

ref_verdict suite_trial_in(pxf_chain *chain, const char *text, suite_format format, int32_t width,
                           int32_t height, int variant)
{
    return suite_trial_at(chain, text, suite_input_shape(format, width, height),
                          suite_output_type(format), suite_places_for(format, variant), variant);
}

static void try_sizes(const suite_row *row, const int32_t sizes[2][2])
{
    static const int32_t tiny[][2] = {{1, 1}, {1, 9}, {13, 7}, {65, 3}, {2, 2}};
    pxf_chain *chain = suite_chain(NULL, row->chain);
    size_t samples = 0, excused = 0;
    SUITE_EACH_FORMAT (row, format) {
        for (int i = 0; i < 2; i++) {
            ref_verdict verdict = suite_trial_in(chain, row->chain, format, sizes[i][0],
                                                 sizes[i][1], 2 * (int)format + i);
            samples += verdict.samples;
            excused += verdict.excused;
        }
        for (int i = 0; i < (int)TEST_COUNT(tiny) && !strstr(row->chain, "crop"); i++)
            if (!suite.thorough || (i + format) % 2)
                suite_trial_in(chain, row->chain, format, tiny[i][0], tiny[i][1],
                               3 * i + (int)format);
    }
    pxf_chain_destroy(chain);
    if (samples == 0 || excused > samples / 5)
        test_fail("%s: the reference is sure of too little: it excuses %zu of %zu samples",
                  row->chain, excused, samples);
}

void suite_accurate(const void *row)
{
    try_sizes(row, (const int32_t[2][2]){{71, 23}, {32, 37}});
}

void suite_accurate_small(const void *row)
{
    try_sizes(row, (const int32_t[2][2]){{11, 5}, {4, 10}});
}

/* Planes may take another route through a back end than packed pixels, and round otherwise. */
static test_placement placement_like(const pxf_image *image, int32_t number)
{
    if (!image->pixel_stride)
        return number % TEST_PLACEMENTS;
    bool planar =
        !image->channel_stride || labs(image->channel_stride) >= labs(image->pixel_stride);
    suite_places places = suite_places_for(F16_PLANES_TO_STRIDED_I16, number);
    return planar ? places.input : places.output;
}

static void check_tile(pxf_chain *chain, const char *text, const pxf_image *input,
                       const pxf_image *whole, pxf_rect tile)
{
    const char *what =
        test_format("%s\n  in the tile %dx%d at (%d, %d)", suite_describe(text, input, whole),
                    tile.width, tile.height, tile.x, tile.y);
    pxf_rect needed;
    const pxf_run_options seeded = suite_seeded();
    must(pxf_chain_needs_with(chain, input, &seeded, tile, &needed, NULL, &test_error), what);
    if (needed.width <= 0 || needed.height <= 0)
        needed = (pxf_rect){0, 0, 1, 1};
    test_require(needed.x >= 0 && needed.x + needed.width <= input->width);
    test_require(needed.y >= 0 && needed.y + needed.height <= input->height);
    pxf_image source = test_image_part(input, needed), wanted = test_image_part(whole, tile);
    test_image part = test_image_create(source, placement_like(input, tile.x));
    test_image made = test_image_create(wanted, placement_like(whole, tile.y));
    test_copy_samples(&source, &part.image);
    pxf_run_options options = {.size = sizeof options,
                               .seed = seeded.seed,
                               .full_width = input->width,
                               .full_height = input->height,
                               .input_x = needed.x,
                               .input_y = needed.y,
                               .output_x = tile.x,
                               .output_y = tile.y};
    must(pxf_chain_run_with(chain, &part.image, &made.image, &options, &test_error), what);
    assert_same_pixels(&made.image, &wanted, what);
    test_image_destroy(&part);
    test_image_destroy(&made);
}

/* Often all that is left, which keeps the tiles few. */
static int32_t random_share(test_random *random, int32_t left)
{
    int32_t share = test_random_int(random, 1, left + left / 2);
    return share < left ? share : left;
}

void suite_check_tiles(pxf_chain *chain, const char *text, const pxf_image *input,
                       const pxf_image *whole, uint64_t seed)
{
    test_random random = {seed};
    for (pxf_rect tile = {0}; tile.y < whole->height; tile.y += tile.height) {
        tile.height = random_share(&random, whole->height - tile.y);
        for (tile.x = 0; tile.x < whole->width; tile.x += tile.width) {
            tile.width = random_share(&random, whole->width - tile.x);
            check_tile(chain, text, input, whole, tile);
        }
    }
}

int32_t suite_pass_count(pxf_chain *chain)
{
    int32_t count = 0;
    while (pxf_chain_pass(chain, count))
        count++;
    return count;
}
