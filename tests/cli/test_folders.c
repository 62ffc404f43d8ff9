/* Folders, many inputs and the names of their outputs. */
#include "cli/shell.h"

#include <string.h>

static void a_folder_is_mirrored_past_bad_files(void **state)
{
    (void)state;
    shell_add_image("photos/a.png");
    shell_add_image("photos/trip/day.1/b.png");
    shell_add_image("photos/no extension");
    test_write_text("photos/broken.jpg", "not a picture");
    test_write_text("photos/notes.txt", "not a picture");
    shell_succeeds("mkfifo photos/pipe.png; ln -s .. photos/trip/loop");
    const char *said = assert_exits(test_pixfuse("run photos/ -f gray -o 'x/y/{name}.bmp'"), 1).err;
    assert_contains(said, "photos/broken.jpg");
    assert_contains(said, "3 files written");
    assert_contains(said, "1 failed, 2 passed over");
    assert_null(strchr(said, '\r'));
    assert_int_equal(test_count_files("x"), 3);
    succeeds("run in.png -f gray -o one.bmp");
    succeeds("compare one.bmp x/y/trip/day.1/b.bmp");

    shell_succeeds("rm photos/broken.jpg");
    assert_string_equal(succeeds("run photos -o copy/ -q").err, "");
    assert_true(test_file_exists("copy/no extension.png"));
    assert_true(test_file_exists("copy/trip/day.1/b.png"));
    assert_contains(assert_exits(test_pixfuse("run gone.png in.png -o copy"), 1).err, "gone.png");
    assert_true(test_file_exists("copy/in.png"));
    succeeds("run in.png -o copy --format jpg");
    assert_contains(succeeds("info copy/in.jpg").out, "jpeg");
}

static void any_file_name_works(void **state)
{
    (void)state;
    static const char *const names[] = {
        "with space.png", "\xed\x95\x9c\xea\xb8\x80.png",
        "%s%n.png",       "%04d.png",
        "100%%.png",      "{name}.png",
        "{{a}}.png",      "-o.png",
        "--dash.png",     "wrong.jpg",
        "UPPER.PNG",      "line\nbreak.png",
        ".hidden.png",    "http:colon.png",
    };
    for (size_t i = 0; i < TEST_COUNT(names); i++) {
        shell_add_image(names[i]);
        shell_add_image(test_format("all/%s", names[i]));
        succeeds("run '%s' -o 'one/{name}.{ext}'", names[i]);
        assert_true(test_file_exists(test_format("one/%s", names[i])));
        /* The name of an existing file is never a pattern. */
        succeeds("run --size 1x1 -f 'fill(red) | gray | threshold(0)' -o '%s'", names[i]);
        assert_string_equal(shell_first_pixel(names[i]), "255");
    }
    succeeds("run all -o 'many/{name}.{ext}'");
    shell_succeeds("diff -r one many");
    assert_int_equal(test_count_files("many"), TEST_COUNT(names));
    succeeds("run -o '{{name}}-{{ext}-{x}-%%%%d-%%s.png' -- in.png");
    assert_true(test_file_exists("{name}-{ext}-{x}-%d-%s.png"));
}

static void clashes_are_refused_before_anything_is_written(void **state)
{
    (void)state;
    shell_add_image("photos/a.png");
    shell_add_image("photos/b.png");
    shell_add_image("photos/b.jpg");
    shell_succeeds("ln -s photos alias; mkdir out; ln -s a.png out/in.png");
    refuses(2, "photos/b.jpg and photos/b.png", "run photos -o 'new/{name}.png'");
    assert_false(test_file_exists("new"));
    refuses(2, "{name}", "run in.png photos/a.png -o one.png");
    refuses(2, "both", "run in.png photos/a.png -o 'out/{name}.png'");
    refuses(2, "--in-place", "run photos -f invert -o 'alias/{name}.{ext}'");
    refuses(2, "--in-place", "run photos/a.png -f invert -o ./alias/a.png");
    refuses(2, "no format", "run in.png photos/a.png -o 'new/{name}.xyz'");
    shell_add_image("photos/a2.png");
    refuses(2, "the input photos/a2.png", "run photos -o 'photos/{name}2.{ext}' --in-place");
    shell_succeeds("cmp in.png photos/a.png && cmp in.png photos/a2.png");

    succeeds("run photos -f 'fill(blue)' -o photos --in-place");
    assert_string_equal(shell_first_pixel("photos/a.png"), "0 0 255");
}

static void skip_existing_resumes(void **state)
{
    (void)state;
    shell_add_image("photos/a.png");
    shell_add_image("photos/b.png");
    test_write_text("out/a.png", "done before");
    assert_contains(succeeds("run photos -o out --skip-existing").err, "1 skipped");
    assert_string_equal(test_read_file("out/a.png", NULL), "done before");
    succeeds("compare in.png out/b.png");
    succeeds("run in.png -o out/a.png --skip-existing");
    assert_string_equal(test_read_file("out/a.png", NULL), "done before");
    /* Results that lie among the inputs are not taken for new ones. */
    for (int i = 0; i < 2; i++)
        succeeds("run photos -o 'photos/{name}-small.png' --skip-existing");
    assert_int_equal(test_count_files("photos"), 4);
    for (int i = 0; i < 2; i++)
        succeeds("run photos -o 'photos/small/{name}.png'");
    assert_int_equal(test_count_files("photos"), 8);
}

static void videos_and_sequences_are_handed_over(void **state)
{
    (void)state;
    succeeds("run --size 16x16 -f 'expr(\"r = frame / 255\")' --frames 3 -o 'f/%%%%_%%02d.png'");
    assert_int_equal(test_count_files("f"), 3);
    succeeds("run 'f/%%%%_%%02d.png' --fps 30000/1001 -o clip.y4m");
    shell_check_json("info clip.y4m --json", "j['kind'] == 'video' and 29.9 < j['fps'] < 30");
    shell_succeeds("cat clip.y4m | \"$PIXFUSE\" run - --format y4m -o - | cmp - clip.y4m");
    assert_contains(assert_exits(test_shell("cat clip.y4m | \"$PIXFUSE\" info -"), 1).err, "pipe");
    assert_contains(succeeds("run clip.y4m in.png -f invert -o out/").err, "2 files written");
    shell_succeeds("mkdir clips; cp clip.y4m clips/100%%.y4m");
    assert_contains(succeeds("run clips -o 'stills/{name}.png'").err, "1 passed over");
    succeeds("run clips -o 'videos/{name}.y4m'");
    assert_true(test_file_exists("videos/100%.y4m"));
    succeeds("run clips -o 'frames/{name}/%%d.png'");
    assert_int_equal(test_count_files("frames/100%"), 3);
    assert_contains(succeeds("bench clip.y4m -f blur3 --repeat 1").out, "16x16 yuv");
}

static void each_file_may_use_all_of_the_memory(void **state)
{
    (void)state;
    for (int i = 0; i < 4; i++)
        succeeds("run in.png -f 'resize(400, 400)' -o 'big/{name}%d.ppm'", i);
    assert_contains(
        succeeds("run big -f 'flip(vertical)' --threads 4 --max-memory 900K -o out/").err,
        "4 files written");
    refuses(1, "flip", "run big -f 'flip(vertical)' --threads 4 --max-memory 100K -o no/");
}

static void the_bar_shows_on_a_terminal(void **state)
{
    (void)state;
    test_need_program("script");
    succeeds("run --size 1000x1000 -o big.ppm");
    test_write_text("slow.sh", "(head -c 1500000 big.ppm; sleep 0.4; tail -c +1500001 big.ppm) |\n"
                               "TERM=xterm \"$PIXFUSE\" run - -o out.ppm \"$@\"\n");
    const char *shown = shell_succeeds("script -qec 'sh slow.sh' /dev/null").out;
    assert_contains(shown, "/1000 rows");
    assert_contains(shown, "left");
    assert_null(strstr(shell_succeeds("script -qec 'sh slow.sh -q' /dev/null").out, "rows"));
    assert_string_equal(shell_succeeds("sh slow.sh").err, "");
}

static void an_extension_of_no_format_keeps_the_format(void **state)
{
    (void)state;
    shell_add_image("photos/scan.001");
    succeeds("run photos -f invert -o out/");
    assert_contains(succeeds("info out/scan.001").out, "png");
}

static void mistakes_are_told_once_and_not_for_each_file(void **state)
{
    (void)state;
    shell_add_image("photos/a.png");
    refuses(2, "--input top=FILE", "run photos in.png -f 'blend($top)' -o out/");
    refuses(2, "twice", "run in.png -o a.png -o b.png");
}

static void pipes_count_among_several_inputs(void **state)
{
    (void)state;
    shell_succeeds("cat in.png | \"$PIXFUSE\" run in.png - -o 'out/{name}.bmp'");
    succeeds("compare in.png out/stdin.bmp");
    shell_succeeds("cat in.png | \"$PIXFUSE\" run in.png /dev/fd/0 -o 'out/{name}.bmp'");
    succeeds("compare in.png out/0.bmp");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SHELL_TEST(a_folder_is_mirrored_past_bad_files),
        SHELL_TEST(any_file_name_works),
        SHELL_TEST(clashes_are_refused_before_anything_is_written),
        SHELL_TEST(skip_existing_resumes),
        SHELL_TEST(videos_and_sequences_are_handed_over),
        SHELL_TEST(each_file_may_use_all_of_the_memory),
        SHELL_TEST(the_bar_shows_on_a_terminal),
        SHELL_TEST(an_extension_of_no_format_keeps_the_format),
        SHELL_TEST(mistakes_are_told_once_and_not_for_each_file),
        SHELL_TEST(pipes_count_among_several_inputs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
