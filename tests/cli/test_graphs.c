/* --set, --seed, --save, an --input for each file, and chains in several pieces. */
#include "cli/shell.h"

static void check_same(const char *a, const char *b)
{
    succeeds("compare %s %s", a, b);
}

static void set_changes_variables_and_parameters(void **state)
{
    (void)state;
    const char *run = "run --size 2x2 -f 'level = 0; brightness(level) | gamma(1) | gamma(1)'";
    succeeds("%s --set level=0.1 --set level=1/5 -o a.png", run);
    assert_string_equal(shell_first_pixel("a.png"), "51 51 51");
    succeeds("%s --set brightness.amount=0.2 --set -1.value=0.5 -o a.png", run);
    assert_string_equal(shell_first_pixel("a.png"), "10 10 10");
    refuses(2, "did you mean 'level'", "%s --set levle=1 -o no.png", run);
    refuses(2, "did you mean 'gamma'", "%s --set gama.value=1 -o no.png", run);
    refuses(2, "as in 1.value", "%s --set gamma.value=1 -o no.png", run);
    refuses(2, "3 steps", "%s --set 3.value=1 -o no.png", run);
    refuses(2, "much", "%s --set level=much -o no.png", run);
    refuses(2, "no variables", "run in.png -f gray --set level=1 -o no.png");
    refuses(2, "NAME=VALUE", "%s --set level -o no.png", run);
    refuses(2, "whole number", "%s --seed -1 -o no.png", run);
    shell_check_json("plan --json -f 'w = 5; resize(w, w)' --set w=9", "j['output']['width'] == 9");
}

static void plan_and_bench_draw_as_run_does(void **state)
{
    (void)state;
    const char *arguments = "in.png -f 'resize(random(10, 900))' --seed 18446744073709551615";
    succeeds("run %s -o a.png", arguments);
    pxf_file_summary made;
    assert_ok(pxf_file_describe("a.png", NULL, &made, &test_error));
    shell_check_json(test_format("plan --json %s", arguments),
                     test_format("j['output']['width'] == %d", made.shape.width));
    succeeds("bench %s --repeat 1", arguments);
}

static void files_draw_by_their_place_in_the_folder(void **state)
{
    (void)state;
    for (int i = 0; i < 5; i++)
        shell_add_image(test_format("in/%d.png", i));
    const char *run = "run in -f 'rotate(random(0, 90))' --seed 3";
    succeeds("%s --threads 1 -o one/", run);
    succeeds("%s --threads 4 -o four/", run);
    shell_succeeds("diff -r one four && ! cmp one/0.png one/1.png && rm four/3.png");
    succeeds("%s --skip-existing -o four/", run);
    shell_succeeds("diff -r one four");
}

#define SIZES "-f '$big = resize(40); $small = resize(8); gray'"

static void save_writes_named_pictures(void **state)
{
    (void)state;
    succeeds("run in.png -f 'resize(8)' -o small.png");
    succeeds("run in.png " SIZES " --save small=a.png --save '$big=b.bmp'");
    check_same("a.png", "small.png");
    assert_int_equal(test_count_files("."), 4);
    shell_succeeds("cat in.png | \"$PIXFUSE\" run - " SIZES
                   " -o c.png --save small=- --format pam >d.pam");
    check_same("d.pam", "small.png");
    succeeds("run in.png -f gray -o gray.png");
    check_same("c.png", "gray.png");
    refuses(2, "did you mean 'small'", "run in.png " SIZES " -o no.png --save smal=no2.png");
    refuses(2, "looks like a numbered", "run in.png " SIZES " -o %%d.png --save small=a%%%%d.png");
    refuses(2, "no.xyz", "run in.png " SIZES " -o no.png --save small=no.xyz");
    refuses(2, "standard output", "run in.png " SIZES " -o - --save small=- --format png");
    refuses(2, "--in-place", "run in.png " SIZES " -o no.png --save small=in.png");
    refuses(2, "an input of the chain",
            "run in.png " SIZES " --input a=a.png -o no.png --save small=a.png");
}

static void a_folder_is_checked_and_resumed_for_every_result(void **state)
{
    (void)state;
    shell_add_image("in/a.png");
    shell_add_image("in/a-small.png");
    refuses(2, "in --save", "run in " SIZES " -o out/ --save small=small.png");
    refuses(2, "out/a-small.png", "run in " SIZES " -o out/ --save 'small=out/{name}-small.png'");
    refuses(2, "would replace the input", "run in " SIZES " --save 'small=in/{name}-small.png'");
    const char *run = "run in " SIZES " -o out/ --save small=in/small/ --skip-existing";
    assert_contains(succeeds("%s", run).err, "4 files written");
    test_write_text("out/a.png", "kept");
    shell_succeeds("rm in/small/a.png");
    assert_contains(succeeds("%s", run).err, "1 file written");
    assert_string_equal(test_read_file("out/a.png", NULL), "kept");
    check_same("in/small/a.png", "in/small/a-small.png");
}

static void a_second_input_follows_each_file(void **state)
{
    (void)state;
    shell_add_image("in/a.png");
    shell_add_image("in/sub/b.png");
    shell_add_image("in/lone.png");
    succeeds("run --size 2x2 -f 'fill(red)' -o in/a-top.png");
    succeeds("run --size 2x2 -f 'fill(blue)' -o in/sub/b-top.png");
    const char *arguments = "-f 'blend($top)' --input 'top=in/{name}-top.png'";
    test_result result = assert_exits(test_pixfuse("run in %s -o out/", arguments), 1);
    assert_contains(result.err, "in/lone-top.png");
    assert_contains(result.err, "1 failed, 2 passed over as second inputs");
    assert_string_equal(shell_first_pixel("out/a.png"), "255 0 0");
    assert_string_equal(shell_first_pixel("out/sub/b.png"), "0 0 255");
    assert_int_equal(test_count_files("out"), 2);
    refuses(2, "would replace the input", "run in %s -o 'in/{name}-top.png'", arguments);
    succeeds("plan in/a.png %s", arguments);
    assert_contains(succeeds("plan in/a.png %s --input tpo=in.png", arguments).err,
                    "--input tpo has no effect");
    shell_succeeds("cat in/a-top.png | \"$PIXFUSE\" run in.png -f 'blend($top)' --input top=- "
                   "-o piped.png");
    assert_string_equal(shell_first_pixel("piped.png"), "255 0 0");
}

static void pieces_may_only_define(void **state)
{
    (void)state;
    test_write_text("values.txt", "size = 3;");
    test_write_text("pictures.txt", "$soft = blur(size); // for later");
    test_write_text("empty.txt", "// nothing");
    succeeds("run in.png -f 'invert | blur(3)' -o soft.png");
    succeeds("run in.png -f '$in = invert; $soft = $in | blur(3); $in | blend($soft, difference)' "
             "-o whole.png");
    const char *run = "run in.png -f invert -f @values.txt -f @pictures.txt";
    assert_string_equal(succeeds("%s -f 'blend($soft, difference)' -o a.png", run).err, "");
    check_same("a.png", "whole.png");
    succeeds("%s -o a.png", run);
    check_same("a.png", "soft.png");
    succeeds("run in.png -f '$a = invert; $a' -f 'blur(3)' -o a.png");
    check_same("a.png", "soft.png");
    assert_contains(succeeds("%s -f @empty.txt -o a.png", run).err,
                    "empty.txt: the chain file has");
}

/* Each reader gives what a run of its own would: colours, bands, layers, pages and a palette. */
static void results_are_those_of_separate_runs(void **state)
{
    (void)state;
    static const char *const cases[][3] = {{"jpeg/P3-sRGB-color-bars.jpg", "png", "bmp"},
                                           {"orientation/Portrait_7.jpg", "jpg", "png"},
                                           {"cases/nir.tif", "tif", "png"},
                                           {"cases/bands.tif", "tif", "npy"},
                                           {"cases/layers.exr", "exr", "png"},
                                           {"cases/emissive.exr", "exr", "exr"},
                                           {"tiff/multipage.tiff", "png", "tif"},
                                           {"pngsuite/basn3p04.png", "png", "png"},
                                           {"cases/animated.png", "png", "gif"},
                                           {"cases/trailer.jpg", "jpg", "jpg"}};
    const char *graph = "$half = flip; $soft = blur(1); $rest = blend($soft, difference);";
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        const char *in = test_sample_path(cases[i][0]), *a = cases[i][1], *b = cases[i][2];
        const char *told =
            succeeds("run %s -f '%s' --save rest=a.%s --save half=b.%s", in, graph, a, b).err;
        assert_contains(told, succeeds("run %s -f '%s' -o c.%s", in, graph, a).err);
        succeeds("run %s -f flip -o d.%s", in, b);
        shell_succeeds("cmp a.%s c.%s && cmp b.%s d.%s", a, a, b, b);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SHELL_TEST(set_changes_variables_and_parameters),
        SHELL_TEST(plan_and_bench_draw_as_run_does),
        SHELL_TEST(files_draw_by_their_place_in_the_folder),
        SHELL_TEST(save_writes_named_pictures),
        SHELL_TEST(a_folder_is_checked_and_resumed_for_every_result),
        SHELL_TEST(a_second_input_follows_each_file),
        SHELL_TEST(pieces_may_only_define),
        SHELL_TEST(results_are_those_of_separate_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
