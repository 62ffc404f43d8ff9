/* Each command, its options and its exit statuses. */
#include "cli/shell.h"

#include <string.h>

static void run_filters_generates_and_converts(void **state)
{
    (void)state;
    assert_string_equal(succeeds("run --size 5x3 -f 'fill(\"#c86432\")' -o a.PNG").err, "");
    assert_string_equal(shell_first_pixel("a.PNG"), "200 100 50");
    succeeds("run a.PNG -f 'gamma(2.2)' -o b.bmp");
    assert_string_equal(shell_first_pixel("b.bmp"), "228 167 122");
    succeeds("run --size=2x2 -f 'fill(red)' -fgray --depth=8 --output b.png");
    assert_string_equal(shell_first_pixel("b.png"), "76");
    succeeds("run --size 2x2 --depth 16 -f invert -o b.png");
    assert_string_equal(shell_first_pixel("b.png"), "65535 65535 65535");
    succeeds("run in.png -o low.jpg --quality 10");
    succeeds("run in.png -o high.jpg");
    shell_succeeds("test $(wc -c <low.jpg) -lt $(wc -c <high.jpg)");
    const char *details = succeeds("run in.png -f blur3 -o c.png -v").err;
    assert_contains(details, "cpu");
    assert_contains(details, "decode");
}

static void chains_come_from_files_and_bind_images(void **state)
{
    (void)state;
    test_write_text("looks/look.txt", "// laid over\nblend(\"top.png\")\n");
    succeeds("run --size 2x2 -f 'fill(blue)' -o looks/top.png");
    succeeds("run in.png -f @looks/look.txt -f invert -o a.png");
    assert_string_equal(shell_first_pixel("a.png"), "255 255 0");
    succeeds("run in.png --input top=looks/top.png -f 'blend($top)' -o a.png");
    assert_string_equal(shell_first_pixel("a.png"), "0 0 255");
    refuses(2, "top", "run in.png -f 'blend($top)' -o no.png");
    refuses(1, "gone.txt", "run in.png -f @gone.txt -o no.png");
    test_write_text("wrong.txt", "gama");
    refuses(2, "wrong.txt", "run in.png -f @wrong.txt -o no.png");
}

static void pipes_carry_every_format(void **state)
{
    (void)state;
    static const char *const formats[] = {"png", "bmp", "tiff", "ppm"};
    for (size_t i = 0; i < TEST_COUNT(formats); i++)
        shell_succeeds("cat in.png | \"$PIXFUSE\" run - --format %s -o - | \"$PIXFUSE\" compare - "
                       "in.png",
                       formats[i]);
    refuses(2, "--format", "run in.png -o -");
    refuses(1, "standard input", "run - -o no.png");
}

static void a_wrong_command_line_exits_with_2(void **state)
{
    (void)state;
    refuses(2, "Usage", "%s", "");
    refuses(2, "'bench'", "bnech");
    refuses(2, "'--quality'", "run in.png -o no.jpg --qualty 3");
    refuses(2, "-o", "run in.png");
    refuses(2, "needs a value", "run in.png -o");
    refuses(2, "--size", "run -o no.png");
    refuses(2, "resize(5, 4)", "run in.png --size 5x4 -o no.png");
    refuses(2, "WIDTHxHEIGHT", "run --size 0x4 -o no.png");
    refuses(2, "1 to 100", "run in.png --quality 0 -o no.jpg");
    refuses(2, "8|16|float", "run in.png --depth 12 -o no.png");
    refuses(2, "512M", "run in.png --max-memory lots -o no.png");
    refuses(2, "NAME=FILE", "run in.png --input a -o no.png");
    refuses(2, "--tolerance", "run in.png --tolerance 1 -o no.png");
    refuses(2, "no.xyz", "run in.png -o no.xyz");
    refuses(2, "gamma", "run in.png -f 'blur3 | gama(2)' -o no.png");
    refuses(2, "crop", "run in.png -f 'crop(60, 0, 10, 10)' -o no.png");
    refuses(2, "quantum", "run in.png --device quantum -o no.png");
    refuses(2, "missing", "compare in.png");
    refuses(2, "'gamma'", "filters gama");
}

static void a_failed_file_exits_with_1(void **state)
{
    (void)state;
    test_write_text("text.png", "no picture");
    test_write_text("empty.jpg", "");
    refuses(1, "gone.png: No such file", "run gone.png -o no.png");
    refuses(1, "text.png", "run text.png -o no.png");
    refuses(1, "empty.jpg", "run empty.jpg -o no.png");
    refuses(1, "nowhere/no.png", "run in.png -o nowhere/no.png");
    refuses(1, "in.png", "run in.png --max-pixels 1K -o no.png");
    refuses(1, "text.png", "info text.png");
    refuses(1, "standard output", "filters >/dev/full");
}

static void pages_are_noticed_and_chosen(void **state)
{
    (void)state;
    const char *pages = test_sample_path("tiff/multipage.tiff");
    assert_contains(succeeds("run '%s' -o 0.png", pages).err, "--page");
    assert_string_equal(succeeds("run '%s' -o 0.png -q", pages).err, "");
    assert_null(strstr(succeeds("run '%s' -o 1.png --page 1", pages).err, "other pages"));
    succeeds("run '%s' -o 2.png --page 2", pages);
    succeeds("compare 0.png 1.png");
    assert_exits(test_pixfuse("compare 1.png 2.png"), 1);
    assert_int_not_equal(test_pixfuse("run '%s' -o no.png --page 99", pages).status, 0);
}

static void compare_measures_in_8_bit_codes(void **state)
{
    (void)state;
    succeeds("run --size 4x4 -f 'fill(\"#101010\") | gray' -o gray.png");
    succeeds("run --size 4x4 -f 'fill(\"#101013\")' --depth 16 -o blue.png");
    succeeds("run --size 4x4 -f 'fill(\"#101010fe\")' -o clear.png");
    assert_contains(assert_exits(test_pixfuse("compare gray.png blue.png"), 1).out,
                    "largest difference 3, mean 1, PSNR 43.36 dB");
    assert_exits(test_pixfuse("compare gray.png blue.png --tolerance 2.9"), 1);
    assert_exits(test_pixfuse("compare gray.png clear.png"), 1);
    shell_check_json("compare gray.png blue.png --tolerance 3 --json",
                     "j['max'] == 3 and j['mean'] == 1");
    shell_check_json("compare in.png in.png --json", "j['max'] == 0 and j['psnr'] is None");
    refuses(1, "64x48", "compare in.png gray.png");
}

static void plan_and_bench_report(void **state)
{
    (void)state;
    assert_contains(succeeds("plan in.png -f 'gamma | blur3 | gray'").out,
                    "64x48 rgb u8 -> 64x48 gray u8 in 1 pass");
    assert_contains(succeeds("plan in.png -f 'text(\"{name}\")'").out, "pass 1: text");
    shell_check_json("plan -f 'gamma | blur3 | gray' --json", "len(j['passes']) == 1");
    shell_check_json("plan -f equalize --size 9x9 --json", "len(j['passes']) > 1");
    shell_check_json("bench -f gray --size 64x64 --repeat 2 --json",
                     "j['device'] == 'cpu' and 0 < j['compute_ms'] <= j['total_ms'] and "
                     "abs(j['gb_per_s'] * j['compute_ms'] * 1e6 - 64 * 64 * 4) < 1");
    assert_contains(succeeds("bench in.png -f blur3 --repeat 1").out, "64x48 rgb u8");
    assert_contains(succeeds("bench --size 9x9 --layout nv12 -f gamma --repeat 1").out, "nv12 u8");
    assert_contains(succeeds("bench --size 9x9 --layout rgba --depth float --repeat 1").out, "f32");
}

static void plan_shows_branches(void **state)
{
    (void)state;
    shell_check_json("plan -f '$n = normalize; blend($n, add)' --json",
                     "[(p['step_indices'], p['passes_read']) for p in j['passes']] == "
                     "[([0], []), ([0, 1], [0])]");
    const char *drawn = succeeds("plan in.png --dot -f '$u = blur(1); $g = expr(\"r = r && g\"); "
                                 "blend($g) | blend(previous($g)) | blend(\"in.png\")'")
                            .out;
    static const char *const parts[] = {
        "subgraph cluster_pass1 {", "label=\"expr(\\\"r = r &amp;&amp; g\\\")\"",
        "label=\"$u\\n(unused)\"",  "input -> step1 ",
        "picture1 -> step2 ",       "picture1 -> step3 [color=black, style=dashed",
        "label=\"in.png\"",         "step4 -> result "};
    for (size_t i = 0; i < TEST_COUNT(parts); i++)
        assert_contains(drawn, parts[i]);
    refuses(2, "--json", "plan -f gray --dot --json");
}

static void info_and_filters_describe(void **state)
{
    (void)state;
    assert_contains(succeeds("info in.png").out, "png, 64x48, rgb u8");
    assert_contains(succeeds("info - <in.png").out, "png, 64x48");
    shell_add_image("\"odd\\\xff\n.jpg");
    shell_check_json("info --json ?odd*", "j['format'] == 'png' and j['width'] == 64");
    assert_contains(succeeds("filters").out, "blur3");
    assert_contains(succeeds("filters gamma").out, "gamma(value=2.2)");
    shell_check_json("filters --json", "'expr' in [each['name'] for each in j]");
    shell_check_json("filters gamma --json", "j['parameters'][0]['live']");
    assert_contains(succeeds("--version").out, pxf_version());
}

static void view_starts_the_program_beside_it(void **state)
{
    (void)state;
    shell_succeeds("cp \"$PIXFUSE\" pixfuse");
    assert_contains(assert_exits(test_shell("./pixfuse view"), 1).err, "GTK 4");
    test_write_text("pixfuse-view", "#!/bin/sh\nprintf '[%s]' \"$@\"\n");
    assert_string_equal(shell_succeeds("chmod +x pixfuse-view; ./pixfuse view a -f 'b c'").out,
                        "[a][-f][b c]");
}

static void unusable_chain_files_are_explained(void **state)
{
    (void)state;
    test_write_file("wide.txt", "\xff\xfeg\0r\0a\0y\0", 10);
    refuses(2, "UTF-16", "run in.png -f @wide.txt -o out.png");
    test_write_text("empty.txt", "");
    assert_contains(succeeds("run in.png -f @empty.txt -o out.png").err, "empty.txt");
}

static pxf_type type_of_file(const char *path)
{
    pxf_file_summary summary;
    assert_ok(pxf_file_describe(path, NULL, &summary, &test_error));
    return summary.shape.type;
}

static void a_standardised_result_is_floats_where_they_fit(void **state)
{
    (void)state;
    succeeds("run --size 4x4 -f 'fill(#404040)' -o bytes.npy");
    for (const char *const *name = (const char *const[]){"a.npy", "a.tif", "a.pfm", NULL}; *name;
         name++) {
        const char *said =
            succeeds("run bytes.npy -f 'standardize(0.5, 0.25) | flip' -o %s", *name).err;
        assert_null(strstr(said, "clipped"));
        assert_int_equal(type_of_file(*name), PXF_F32);
        succeeds("run %s -f 'standardize(-2, 4) | clamp' --transfer keep --depth 8 -o back.png",
                 *name);
        assert_string_equal(shell_first_pixel("back.png"), "64 64 64");
    }
    assert_contains(succeeds("run in.png -f 'standardize(imagenet)' -o a.png").err,
                    "clipped, as u8");
    assert_int_equal(type_of_file("a.png"), PXF_U8);
    assert_contains(succeeds("run in.png -f 'standardize(clip)' --depth 16 -o b.tif").err,
                    "clipped, as u16");
    assert_contains(succeeds("run in.png -f 'standardize(clip)' -o a.y4m").err, "clipped");
    assert_contains(succeeds("run a.y4m -f 'standardize(clip)' -o b.y4m").err, "clipped");
}

static void codes_in_place_of_samples_get_a_notice(void **state)
{
    (void)state;
    succeeds("run in.png --depth 16 -o deep.png");
    assert_contains(succeeds("run deep.png -f 'threshold(1000)' -o a.png").err, "write 1000/65535");
    assert_null(strstr(succeeds("run deep.png -f 'threshold(1000/65535)' -o b.png").err, "write"));
}

static void planes_in_a_numpy_file_get_a_notice(void **state)
{
    (void)state;
    enum { SIDE = 20 };
    static uint8_t planes[3][SIDE][SIDE];
    const pxf_image image = {
        .data = planes, .width = SIDE, .height = 3, .layout = PXF_BANDS, .bands = SIDE};
    assert_ok(pxf_image_write("planes.npy", &image, NULL, &test_error));
    assert_contains(succeeds("run planes.npy -f invert -o a.npy").err, "if it is (C, H, W)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SHELL_TEST(a_standardised_result_is_floats_where_they_fit),
        SHELL_TEST(codes_in_place_of_samples_get_a_notice),
        SHELL_TEST(planes_in_a_numpy_file_get_a_notice),
        SHELL_TEST(run_filters_generates_and_converts),
        SHELL_TEST(chains_come_from_files_and_bind_images),
        SHELL_TEST(pipes_carry_every_format),
        SHELL_TEST(a_wrong_command_line_exits_with_2),
        SHELL_TEST(a_failed_file_exits_with_1),
        SHELL_TEST(pages_are_noticed_and_chosen),
        SHELL_TEST(compare_measures_in_8_bit_codes),
        SHELL_TEST(plan_and_bench_report),
        SHELL_TEST(plan_shows_branches),
        SHELL_TEST(info_and_filters_describe),
        SHELL_TEST(view_starts_the_program_beside_it),
        SHELL_TEST(unusable_chain_files_are_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
