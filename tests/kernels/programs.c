/* The options of kernels that are programs, each in all four languages. Over the stand-in for CUDA
 * they are compiled and bound, and no number is compared. */
#include "kernels/programs.h"

#include <math.h>
#include <string.h>

#define GRAY TEST_SHAPE(13, 7, PXF_F32, PXF_GRAY)
enum { WIDTH = 13, HEIGHT = 7, PIXELS = WIDTH * HEIGHT };

#define PROGRAM_TEST(name, entries)                                                                \
    static void name##_body(const pxf_image *input);                                               \
    static void name(void **state)                                                                 \
    {                                                                                              \
        runs = program_use(*(const program_language *)*state);                                     \
        program_write(entries);                                                                    \
        test_image input = test_image_random(GRAY, TEST_ODD, 1);                                   \
        name##_body(&input.image);                                                                 \
        test_image_destroy(&input);                                                                \
    }                                                                                              \
    static void name##_body(__attribute__((unused)) const pxf_image *input)

static bool runs;

/* The next frame is `factor` times the input, plus `term`. */
#define assert_frame(chain, input, factor, term) check_frame(chain, input, factor, term, __LINE__)
static void check_frame(pxf_chain *chain, const pxf_image *input, double factor, double term,
                        int line)
{
    const pxf_image *result = program_run(chain, input);
    for (int32_t y = 0; runs && y < input->height; y++)
        for (int32_t x = 0; x < input->width; x++)
            test_check_near(test_sample(result, x, y, 0),
                            factor * test_sample(input, x, y, 0) + term, 1e-4, __FILE__, line);
}

#define assert_step(options, input, factor, term) check_step(options, input, factor, term, __LINE__)
static void check_step(const char *options, const pxf_image *input, double factor, double term,
                       int line)
{
    pxf_chain *chain = program_chain(options);
    check_frame(chain, input, factor, term, line);
    pxf_chain_destroy(chain);
}

#define assert_number(got, wanted) (runs ? assert_near(got, wanted, 0) : (void)(got))
#define assert_refused(options, words)                                                             \
    assert_fails(kernel_try(program_step(options), GRAY), PXF_ERROR_CHAIN, words)

static const char PASSES[] = "Load(x, y) { Spare@ = Source@ * gain; }"
                             "Raise(x, y) { Spare@ = Spare@ + gain; }"
                             "Store(x, y) { Result@ = Spare@; }"
                             "Blend(x, y) { Result@ = Spare@ + Mask@; }";

PROGRAM_TEST(entries_run_in_order, PASSES)
{
    assert_step("entry=[Load, Raise, Store], gain=2", input, 2, 2);
    assert_step("entry=[Load, Raise, Raise, Store], gain=3", input, 3, 6);
    assert_step("entry=[Load, Raise], gain=2", input, 2, 2);
    assert_step("entry=[Raise, Store], gain=2", input, 1, 2);
    assert_step("entry=[Load, Store, Raise], gain=2", input, 2, 2);
    assert_step("entry=[Load, Store, Raise], gain=2, output=Result", input, 2, 0);
    assert_step("entry=[Load, Raise, Store], gain=2, repeat=2", input, 4, 6);
    assert_step("entry=[Load, Blend], gain=2, Mask=$input", input, 3, 0);
    assert_null(strstr(kernel_log(), "notice"));
    assert_step("entry=[Load, Blend], gain=2, input=Mask", input, 1, 0);
    assert_contains(kernel_log(), "not set, and so 0: Source");
}

PROGRAM_TEST(other_entries_are_named, PASSES)
{
    assert_step("gain=2", input, 2, 0);
    assert_contains(kernel_log(), "only Load runs, and the file also has Raise, Store, Blend");
    assert_step("entry=Load, gain=2", input, 2, 0);
    assert_null(strstr(kernel_log(), "notice"));
    assert_step("entry=Load, gain=2, Raise.grid=[3]", input, 2, 0);
    assert_contains(kernel_log(), "Raise.grid has no effect");
}

PROGRAM_TEST(renaming_lets_one_entry_follow_another,
             "Half(x, y) { Result@ = Source@ / 2; } Twice(x, y) { Result@ = Source@ * 2; }")
{
    assert_step("entry=[Half, Twice]", input, 2, 0);
    assert_contains(kernel_log(), "reads Source, and not what Half has written to Result");
    assert_step("entry=[Half, Twice], Half.Result=between, Twice.Source=between", input, 1, 0);
    assert_step("entry=[Half, Half, Twice], Half.Result=Source", input, 0.5, 0);
    assert_step("entry=Half, Half.Result=Source", input, 0.5, 0);
    assert_null(strstr(kernel_log(), "notice"));
    assert_refused("entry=Half, Half.Result=[1]", "takes a name");
}

static const char HISTOGRAM[] = "Fill(x) { if (x < 8) Bins[x] = uint(count); }"
                                "Count(x, y) { ADD(Bins[int(Source@ * 7.99f)], 1u); }"
                                "Apply(x, y) { Result@ = float(Bins[int(Source@ * 7.99f)]); }";

static int32_t bin_of(const pxf_image *input, int32_t pixel)
{
    return (int32_t)((float)test_sample(input, pixel % WIDTH, pixel / WIDTH, 0) * 7.99F);
}

static int32_t count_in(const pxf_image *input, int32_t bin)
{
    int32_t count = 0;
    for (int32_t i = 0; i < PIXELS; i++)
        count += bin_of(input, i) == bin;
    return count;
}

static void check_bins(pxf_chain *chain, const pxf_image *input, int32_t times, int32_t start)
{
    const uint32_t *bins = program_array(chain, "Bins", "u4", "8");
    for (int32_t i = 0; i < 8; i++)
        assert_number(bins[i], start + times * count_in(input, i));
}

PROGRAM_TEST(a_buffer_lies_between_pictures, HISTOGRAM)
{
    pxf_chain *chain = program_chain("entry=[Fill, Count, Apply], Bins.length=8, count=100");
    for (int32_t frame = 0; frame < 2; frame++) {
        const pxf_image *result = program_run(chain, input);
        for (int32_t i = 0; i < PIXELS; i++)
            assert_number(test_sample(result, i % WIDTH, i / WIDTH, 0),
                          100 + count_in(input, bin_of(input, i)));
        check_bins(chain, input, 1, 100);
    }
    assert_int_equal(pxf_chain_uses(chain), 0);
    assert_null(strstr(kernel_log(), "notice"));
    pxf_chain_destroy(chain);
}

PROGRAM_TEST(numbers_alone_leave_the_picture, HISTOGRAM)
{
    pxf_array *array;
    pxf_chain *chain = program_chain("entry=Count, Bins.length=8");
    assert_fails(pxf_chain_read_array(chain, "Bins", &array, &test_error), PXF_ERROR_ARGUMENT,
                 "has not run");
    assert_frame(chain, input, 1, 0);
    assert_frame(chain, input, 1, 0);
    check_bins(chain, input, 1, 0);
    assert_contains(kernel_log(), "makes numbers (Bins)");
    assert_string_equal(pxf_chain_array_name(chain, 0, 0), "Bins");
    assert_null(pxf_chain_array_name(chain, 0, 1));
    assert_true(pxf_chain_has_array(chain, "0.Bins") && !pxf_chain_has_array(chain, "Source"));
    assert_fails(pxf_chain_read_array(chain, "Source", &array, &test_error), PXF_ERROR_ARGUMENT,
                 "no kernel of the chain writes Source");
    assert_ok(pxf_chain_set(chain, 0, "chance", 0, &test_error));
    program_run(chain, input);
    assert_fails(pxf_chain_read_array(chain, "Bins", &array, &test_error), PXF_ERROR_ARGUMENT,
                 "has not run");
    pxf_chain_destroy(chain);

    chain = program_chain("entry=Count, Bins=[5, 5, 5, 5, 5, 5, 5, 5], keep=Bins, repeat=2");
    for (int32_t frame = 1; frame <= 3; frame++) {
        assert_frame(chain, input, 1, 0);
        check_bins(chain, input, 2 * frame, 5);
    }
    pxf_chain_destroy(chain);
}

PROGRAM_TEST(two_steps_have_an_array_each, HISTOGRAM)
{
    const char *step = "entry=[Fill, Count], Bins.length=8, count=%d";
    pxf_chain *chain;
    pxf_array *array;
    assert_ok(kernel_chain(test_format("%s | %s", program_step(test_format(step, 10)),
                                       program_step(test_format(step, 20))),
                           &chain));
    assert_frame(chain, input, 1, 0);
    assert_fails(pxf_chain_read_array(chain, "Bins", &array, &test_error), PXF_ERROR_ARGUMENT,
                 "as in 0.Bins or 1.Bins");
    assert_number(*(const uint32_t *)program_array(chain, "0.Bins", "u4", "8"),
                  10 + count_in(input, 0));
    assert_number(*(const uint32_t *)program_array(chain, "1.Bins", "u4", "8"),
                  20 + count_in(input, 0));
    pxf_chain_destroy(chain);
}

PROGRAM_TEST(grids_and_lengths_take_arithmetic, "Number(x) { if (x < count) Sums[x] = x + gain; }"
                                                "Tally(x) { if (x < count) ADD(Bins[0], 1u); }")
{
    pxf_chain *chain =
        program_chain("entry=[Number, Tally], Sums.length=width*height*2, gain=0.5, "
                      "count=width*height*2, Bins.length=1, Tally.grid=[width*128/13]");
    assert_frame(chain, input, 1, 0);
    const float *sums = program_array(chain, "Sums", "f4", "182");
    for (int32_t i = 0; i < 2 * PIXELS; i++)
        assert_number(sums[i], i + 0.5);
    assert_number(*(const uint32_t *)program_array(chain, "Bins", "u4", "1"), 128);
    assert_ok(pxf_chain_set_text(chain, 0, "Tally.grid", "[64]", &test_error));
    program_run(chain, input);
    assert_number(*(const uint32_t *)program_array(chain, "Bins", "u4", "1"), 64);
    pxf_chain_destroy(chain);

    chain = program_chain("entry=[Number, Tally], Sums.length=192, count=1000, Bins.length=1, "
                          "grid=[192], Tally.grid=[33], Tally.group=[10]");
    program_run(chain, input);
    assert_number(*(const uint32_t *)program_array(chain, "Bins", "u4", "1"), 40);
    pxf_chain_destroy(chain);
}

PROGRAM_TEST(structs_come_back_without_padding,
             "Grow(x) { if (x >= count) return; Items[x].weight *= 2; Items[x].tag -= 1; }")
{
    pxf_chain *chain = program_chain("Items=[1.5, 7, 2.25, 16777218], Items.length=3, count=3");
    assert_frame(chain, input, 1, 0);
    const double *items = program_array(chain, "Items", "f8", "3x2");
    const double wanted[] = {3, 6, 4.5, 16777217, 0, -1};
    for (size_t i = 0; i < TEST_COUNT(wanted); i++)
        assert_number(items[i], wanted[i]);
    pxf_chain_destroy(chain);
}

static const char STATE[] = "Add(x, y) { State@ = State@ + Source@ * gain; Result@ = State@; }"
                            "Seed(x, y) { State@ = Source@ + 100; }"
                            "Step(x, y) { State@ = State@ + gain; }"
                            "Show(x, y) { Result@ = State@; }";

PROGRAM_TEST(state_survives_frames_and_repeat, STATE)
{
    pxf_chain *chain = program_chain("entry=Add, keep=[State], gain=1");
    assert_int_equal(pxf_chain_uses(chain), PXF_USES_PREVIOUS);
    assert_frame(chain, input, 1, 0);
    assert_frame(chain, input, 2, 0);
    assert_ok(pxf_chain_set(chain, 0, "gain", 5, &test_error));
    assert_frame(chain, input, 7, 0);
    const float *kept = program_array(chain, "State", "f4", "7x13");
    assert_number(fabs(kept[WIDTH + 2] - 7 * test_sample(input, 2, 1, 0)) < 1e-4, true);
    pxf_chain_reset(chain);
    assert_frame(chain, input, 5, 0);
    pxf_chain_destroy(chain);

    /* The second round takes the first one's result. */
    chain = program_chain("entry=Add, keep=[State], gain=1, repeat=2");
    assert_frame(chain, input, 2, 0);
    assert_frame(chain, input, 6, 0);
    pxf_chain_destroy(chain);

    chain = program_chain("entry=Add, keep=State, gain=1, State=$input");
    assert_frame(chain, input, 2, 0);
    assert_frame(chain, input, 3, 0);
    pxf_chain_destroy(chain);
}

PROGRAM_TEST(state_starts_as_the_input_if_nothing_else_takes_it, STATE)
{
    const char *const programs[] = {"entry=Step", "entry=[Step, Show]"};
    for (size_t i = 0; i < TEST_COUNT(programs); i++) {
        pxf_chain *chain =
            program_chain(test_format("%s, keep=State, gain=1, repeat=3", programs[i]));
        assert_frame(chain, input, 1, 3);
        assert_frame(chain, input, 1, 6);
        pxf_chain_destroy(chain);
    }
}

PROGRAM_TEST(init_runs_once, STATE)
{
    pxf_chain *chain = program_chain("init=[Seed, Step], entry=[Step, Show], gain=1, repeat=2");
    pxf_chain *clone;
    assert_frame(chain, input, 1, 103);
    assert_frame(chain, input, 1, 105);
    assert_ok(pxf_chain_clone(chain, NULL, &clone, &test_error));
    assert_frame(clone, input, 1, 103);
    assert_ok(pxf_chain_copy_memory(clone, chain, &test_error));
    assert_frame(clone, input, 1, 107);
    assert_frame(chain, input, 1, 107);
    const pxf_image smaller = test_image_part(input, (pxf_rect){0, 0, 5, 4});
    assert_frame(chain, &smaller, 1, 103);
    pxf_chain_reset(clone);
    assert_frame(clone, input, 1, 103);
    pxf_chain_destroy(clone);
    pxf_chain_destroy(chain);
}

PROGRAM_TEST(a_frame_with_two_results_steps_once, STATE)
{
    pxf_chain *chain;
    test_image made = test_image_create(GRAY, TEST_PACKED),
               also = test_image_create(GRAY, TEST_PACKED);
    assert_ok(kernel_chain(
        test_format("$a = %s; $a | flip", program_step("init=Seed, entry=Step, gain=1")), &chain));
    const pxf_run_options options = {
        .size = sizeof options, .results = &(pxf_result){"a", &also.image}, .result_count = 1};
    for (int32_t frame = 1; frame <= 3; frame++) {
        assert_ok(pxf_chain_run_with(chain, input, &made.image, &options, &test_error));
        assert_number(floor(test_sample(&made.image, 0, 0, 0)), 100 + frame);
        assert_number(floor(test_sample(&also.image, 0, 0, 0)), 100 + frame);
    }
    test_image_destroy(&made);
    test_image_destroy(&also);
    pxf_chain_destroy(chain);
}

PROGRAM_TEST(a_new_length_starts_afresh, "Seed(x) { if (x < 2) Sums[x] = 10; }"
                                         "Step(x) { if (x < 2) Sums[x] += 1; }")
{
    pxf_chain *chain = program_chain("init=Seed, entry=Step, Sums.length=2");
    program_run(chain, input);
    program_run(chain, input);
    assert_number(*(const float *)program_array(chain, "Sums", "f4", "2"), 12);
    assert_ok(pxf_chain_set(chain, 0, "Sums.length", 3, &test_error));
    program_run(chain, input);
    assert_number(*(const float *)program_array(chain, "Sums", "f4", "3"), 11);
    pxf_chain_destroy(chain);
}

static const char *log_of_second_frame(const char *options, const pxf_image *input)
{
    pxf_chain *chain = program_chain(options);
    const pxf_image *output = program_run(chain, input);
    assert_null(strstr(kernel_log(), "keep="));
    assert_ok(pxf_chain_run_with(chain, input, output,
                                 &(pxf_run_options){.size = sizeof(pxf_run_options), .frame = 1},
                                 &test_error));
    pxf_chain_destroy(chain);
    return kernel_log();
}

PROGRAM_TEST(keeping_is_suggested, STATE)
{
    assert_contains(log_of_second_frame("entry=Add, gain=1, output=Result", input),
                    "give keep=[State]");
    assert_contains(log_of_second_frame("entry=[Step, Show], gain=1", input), "give keep=[State]");
    assert_null(strstr(log_of_second_frame("entry=Add, gain=1, keep=State", input), "keep="));
    assert_null(strstr(log_of_second_frame("entry=[Seed, Step, Show], gain=1", input), "keep="));
    assert_null(strstr(log_of_second_frame("entry=Step, gain=1", input), "keep="));
}

PROGRAM_TEST(over_draws_on_the_input, "Dot(x, y) { if (x == 3 && y == 2) Result@ = 9.0f; }"
                                      "Echo(x, y) { if (x == 3 && y == 2) Result@ = Source@ + 9; }")
{
    const char *const programs[] = {"entry=Dot", "entry=Echo", "entry=[Echo, Dot]"};
    for (size_t i = 0; i < 2 * TEST_COUNT(programs); i++) {
        const bool over = i % 2;
        pxf_chain *chain = program_chain(test_format("%s, over=%d", programs[i / 2], over));
        const pxf_image *result = program_run(chain, input);
        assert_number(floor(test_sample(result, 3, 2, 0)), 9);
        /* A lone pointer is changed in place. */
        if (over || i)
            assert_number(test_sample(result, 4, 2, 0), over ? test_sample(input, 4, 2, 0) : 0);
        pxf_chain_destroy(chain);
    }
    assert_refused("entry=Echo, over=true, size=[4, 4]", "it has another size");
}

PROGRAM_TEST(mistakes_are_named, HISTOGRAM)
{
    assert_refused("entry=[Count, Aply]", "has no kernel 'Aply'");
    assert_refused("entry=Count, init=Seed", "has no kernel 'Seed'");
    assert_refused("entry=[]", "lists no kernel");
    assert_refused("entry=Count, keep=[Bin]", "did you mean 'Bins'");
    assert_refused("entry=Count, keep=[width]", "no image or buffer called width");
    assert_refused("entry=Count, Bins.size=[2, 2]", "Bins.length=N");
    assert_refused("entry=Count, Bins.length=0", "from 1");
    assert_refused("entry=Count, Bins.length=2e9", "can have at most");
    assert_refused("entry=Count, Bins.length=2, Bins=[1, 2, 3]", "more than its length");
    assert_refused("entry=Count, Bins.length=8, output=Bins", "holds the result");
    assert_refused("entry=Count, Bins.length=8, over=true", "makes no picture");
    assert_refused("entry=Count, Bin.length=8", "unknown parameter 'Bin.length'");
    assert_refused("entry=Count, Count.grid=[1, 2, 3, 4]", "at most 3 whole numbers");
    const char *many = "Count";
    for (int32_t i = 0; i < 256; i++)
        many = test_format("%s, Count", many);
    assert_refused(test_format("entry=[%s]", many), "may list 256 kernels");
}

static program_language languages[] = {OPENCL, CUDA, GLSL, HLSL};

#define IN(language, title, test)                                                                  \
    {                                                                                              \
        (title), (test), NULL, NULL, &languages[language]                                          \
    }
#define IN_EACH(test)                                                                              \
    IN(OPENCL, "opencl_" #test, test), IN(CUDA, "cuda_" #test, test),                              \
        IN(GLSL, "glsl_" #test, test), IN(HLSL, "hlsl_" #test, test)

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        IN_EACH(entries_run_in_order),
        IN_EACH(other_entries_are_named),
        IN_EACH(renaming_lets_one_entry_follow_another),
        IN_EACH(a_buffer_lies_between_pictures),
        IN_EACH(numbers_alone_leave_the_picture),
        IN_EACH(two_steps_have_an_array_each),
        IN_EACH(grids_and_lengths_take_arithmetic),
        IN_EACH(structs_come_back_without_padding),
        IN_EACH(state_survives_frames_and_repeat),
        IN_EACH(state_starts_as_the_input_if_nothing_else_takes_it),
        IN_EACH(init_runs_once),
        IN_EACH(a_frame_with_two_results_steps_once),
        IN_EACH(a_new_length_starts_afresh),
        IN_EACH(keeping_is_suggested),
        IN_EACH(over_draws_on_the_input),
        IN_EACH(mistakes_are_named),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, kernel_close_device);
}
