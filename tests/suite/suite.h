/* The suite that every device must pass. It uses the public API alone. */
#ifndef SUITE_H
#define SUITE_H

#include "reference/reference.h"
#include "support/support.h"

typedef struct suite_settings {
    pxf_device *device;
    bool on_cpu;
    bool thorough; /* else only CORE cases run: software GPUs take a second to compile a chain */
    bool pointers; /* trials run on an application's CUDA memory */
    bool blind;    /* no pixels are judged: the device only compiles */
    uint64_t seed;
    int32_t chains;
} suite_settings;

extern suite_settings suite;

typedef enum suite_tier { CORE, EXTRA } suite_tier;

/* The case is named "<file's stem>/<name>". `data` outlives it. */
#define suite_add(name, tier, run, data) suite_add_from(__FILE__, name, tier, run, data)
void suite_add_from(const char *file, const char *name, suite_tier tier,
                    void (*run)(const void *data), const void *data);

/* Defines a function that calls suite_add, once the settings are known. */
#define SUITE_CASES(name)                                                                          \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void enlist_##name(void)                                   \
    {                                                                                              \
        suite_enlist(name);                                                                        \
    }                                                                                              \
    static void name(void)
void suite_enlist(void (*add_cases)(void));

#define SUITE_CASE(name, tier)                                                                     \
    static void name(const void *data);                                                            \
    SUITE_CASES(add_##name)                                                                        \
    {                                                                                              \
        suite_add(#name, tier, name, NULL);                                                        \
    }                                                                                              \
    static void name(__attribute__((unused)) const void *data)

/* A case for each row of a table whose rows have `chain` and `tier`. */
#define SUITE_TABLE(run, table)                                                                    \
    SUITE_CASES(add_##run)                                                                         \
    {                                                                                              \
        for (size_t i = 0; i < TEST_COUNT(table); i++)                                             \
            suite_add(test_format("%s %s", #run, (table)[i].chain), (table)[i].tier, run,          \
                      &(table)[i]);                                                                \
    }

/* --- Formats --- */

typedef enum suite_format {
    EVERY, /* in a table: no format in particular */
    RGB8,
    BGRA8,
    GRAY8,
    RGBA16,
    RGB_FLOAT,
    BGRA_FLOAT,
    GRAY_ALPHA_FLOAT_TO_8,
    RGBX8_TO_16,
    GRAY16_TO_FLOAT,
    BGR8_TO_FLOAT,
    BGRX16_TO_8,
    RGB8_TO_F16_PLANES,
    F16_PLANES_TO_STRIDED_I16,
    STRIDED_I16_TO_BF16,
    FORMATS,
} suite_format;

pxf_image suite_input_shape(suite_format format, int32_t width, int32_t height);
pxf_type suite_output_type(suite_format format);

/* Where the input and the output of a trial lie. The variant picks among those that suit. */
typedef struct suite_places {
    test_placement input, output;
} suite_places;

suite_places suite_places_for(suite_format format, int variant);

/* A row of a table. `format` is the one that is tried when not all are. */
typedef struct suite_row {
    const char *chain;
    suite_tier tier;
    suite_format format;
} suite_row;

static inline bool suite_tries(const suite_row *row, suite_format format)
{
    return suite.thorough || format == row->format;
}

#define SUITE_EACH_FORMAT(row, format)                                                             \
    for (suite_format format = RGB8; (format) < FORMATS; (format)++)                               \
        if (suite_tries(row, format))

/* --- Fixtures --- */

/* What a chain may name. Images: $rgba (u8), $rgb (u16), $gray (f32) and $gray_alpha (u8). Tables:
 * cube.cube, wide.cube (3-D, with a domain), curves.cube and curve.cube (its channels alike). */
const ref_context *suite_context(void);

/* Random samples, with patches of black, white, opaque and clear; floats go beyond 0..1. */
void suite_fill_patchy(const pxf_image *image, uint64_t seed);

/* A seed for the text and the number, under the suite's own. */
uint64_t suite_seed(const char *text, int number);

/* --- Trials. Each fails the case if the library does. --- */

/* With the images bound that it names and does not define. `device` may be NULL for the one under
 * test. */
pxf_chain *suite_chain(pxf_device *device, const char *text);

/* With the reference's seed, which all the runs below have. */
pxf_run_options suite_seeded(void);

/* A guarded image for the result, in its own layout. */
test_image suite_output(pxf_chain *chain, const pxf_image *input, pxf_type type,
                        test_placement placement);
void suite_run(pxf_chain *chain, const pxf_image *input, const pxf_image *output);

/* The same on copies of the two in a CUDA device's memory. */
void suite_run_on_pointers(pxf_chain *chain, const test_image *input, const test_image *output);
test_image suite_result(pxf_chain *chain, const pxf_image *input, pxf_type type);
test_image suite_result_of(const char *text, const pxf_image *input, pxf_type type);

/* "<chain> from <shape> to <shape> on <device>" */
const char *suite_describe(const char *text, const pxf_image *input, const pxf_image *output);

/* Holds `output` to the reference. */
ref_verdict suite_judge(const char *text, const pxf_image *input, const pxf_image *output,
                        bool random_input);
ref_verdict suite_judge_against(const ref_image *wanted, const char *text, const pxf_image *input,
                                const pxf_image *output, bool random_input);

/* Runs the chain on a fresh input of this shape, random for an even `variant` and else patchy,
 * whose placement also follows the variant. Checks the result's shape and pixels. */
ref_verdict suite_trial(pxf_chain *chain, const char *text, pxf_image shape, pxf_type type,
                        int variant);

/* The same with the placements given, and with all but the size from a format. */
ref_verdict suite_trial_at(pxf_chain *chain, const char *text, pxf_image shape, pxf_type type,
                           suite_places places, int variant);
ref_verdict suite_trial_in(pxf_chain *chain, const char *text, suite_format format, int32_t width,
                           int32_t height, int variant);

/* A case for a suite_row: trials in each of its formats, at ordinary and at tiny sizes. */
void suite_accurate(const void *row);

/* The same at small sizes only, for windows that cost the reference much. */
void suite_accurate_small(const void *row);

/* Makes `whole` again from random tiles, each given only the input that it is said to need. */
void suite_check_tiles(pxf_chain *chain, const char *text, const pxf_image *input,
                       const pxf_image *whole, uint64_t seed);

int32_t suite_pass_count(pxf_chain *chain);

/* Whether this build has the module for text, and the system a font. */
bool suite_has_text(void);

/* A chain drawn from all the filters, that is valid for this input. */
const char *suite_random_chain(test_random *random, const pxf_image *input, int steps);

/* The same with so many named pictures, variables and arithmetic. Each chance is 0 or 1. */
const char *suite_random_graph(test_random *random, const pxf_image *input, int pictures,
                               bool remembers);

#endif
