/* Nothing is lost, whatever stops a run; and memory stays within bounds. */
#include "cli/shell.h"

#include <signal.h>
#include <sys/resource.h>

/* First, since the measure is the peak of all the programs that have run so far. */
static void memory_grows_with_width_only(void **state)
{
    (void)state;
    test_result result = shell_succeeds(
        "(echo P6 30000 4000 255; head -c 360000000 /dev/zero) | \"$PIXFUSE\" run - --device cpu "
        "--threads 2 -f 'blur(3) | gray' --format pgm -o - | wc -c");
    assert_contains(result.out, "1200000");
    struct rusage usage;
    assert_int_equal(getrusage(RUSAGE_CHILDREN, &usage), 0);
    assert_in_range(usage.ru_maxrss, 1, 300 << 10);
}

static void check_old_output_is_whole(void)
{
    assert_string_equal(test_read_file("out/old.png", NULL), "old");
    assert_int_equal(test_count_files("out"), 1);
}

static void a_failed_write_keeps_the_old_file(void **state)
{
    (void)state;
    test_write_text("out/old.png", "old");
    test_result result = test_shell("ulimit -f 4; \"$PIXFUSE\" run in.png -o out/old.png");
    assert_contains(assert_exits(result, 1).err, "out/old.png");
    check_old_output_is_whole();
    refuses(1, "No space left", "run in.png --format png -o /dev/full");
    result =
        test_shell("(\"$PIXFUSE\" run --size 999x999 --format ppm -o -; echo \"exit $?\" >&2) | "
                   "true");
    assert_contains(result.err, "exit 1");
}

static void a_cut_input_keeps_the_old_file(void **state)
{
    (void)state;
    test_write_text("out/old.png", "old");
    succeeds("run in.png -o in.jpg");
    shell_succeeds("for e in png jpg; do head -c $(($(wc -c <in.$e) / 2)) in.$e >cut.$e; done");
    refuses(1, "cut.png", "run cut.png -o out/old.png");
    refuses(1, "cut.jpg", "run cut.jpg -o out/new.png");
    check_old_output_is_whole();
}

/* The signal comes when half of the input has been taken from a pipe. */
static void a_signal_keeps_the_old_file(void **state)
{
    (void)state;
    static const int signals[] = {SIGINT, SIGTERM, SIGKILL};
    test_write_text("out/old.png", "old");
    succeeds("run in.png -f 'resize(1500, 1500)' -o big.ppm");
    for (size_t i = 0; i < TEST_COUNT(signals); i++) {
        test_result result = test_shell(
            "rm -f pipe; mkfifo pipe\n"
            "env --default-signal \"$PIXFUSE\" run pipe -o out/old.png & job=$!\n"
            "{ head -c 4000000 big.ppm; kill -%d $job; tail -c +4000001 big.ppm; } >pipe\n"
            "wait $job",
            signals[i]);
        assert_exits(result, 128 + signals[i]);
        assert_string_equal(test_read_file("out/old.png", NULL), "old");
        if (signals[i] != SIGKILL)
            check_old_output_is_whole();
    }
}

static void links_pipes_and_devices_are_written_through(void **state)
{
    (void)state;
    test_write_text("target.png", "old");
    shell_succeeds("ln -s target.png link.png; mkfifo pipe.png");
    succeeds("run in.png -o link.png");
    shell_succeeds("test -L link.png && \"$PIXFUSE\" compare in.png target.png");
    shell_succeeds("cat pipe.png >got.png & \"$PIXFUSE\" run in.png -o pipe.png; wait; "
                   "test -p pipe.png && cmp got.png target.png");
    shell_succeeds("\"$PIXFUSE\" run in.png --format png -o /dev/stdout | cmp - target.png");
    shell_succeeds(
        "cp in.png both && \"$PIXFUSE\" run in.png --format png -o /dev/stdout >>both && "
        "cat in.png target.png | cmp - both");
}

static void joined_netpbm_images_are_pages(void **state)
{
    (void)state;
    test_write_text("second.ppm", "P6 1 1 255 xyz");
    test_write_text("joined.pnm", "P5 2 1 255 abP6 1 1 255 xyzP4 1 1 a\n");
    refuses(2, "the other pages", "run joined.pnm --in-place -o joined.pnm");
    refuses(1, "it has 3 pages", "run joined.pnm --page 4 -o no.png");
    succeeds("run joined.pnm --page 2 -o page.png");
    succeeds("compare page.png second.ppm");
    shell_succeeds("cat joined.pnm | \"$PIXFUSE\" run - --page 2 -o piped.png");
    succeeds("compare piped.png second.ppm");
}

static void huge_claims_are_refused_at_once(void **state)
{
    (void)state;
    test_write_text("huge.ppm", "P6 2147483647 2147483647 255 abc");
    test_write_text("large.ppm", "P6 100000 100000 255 abc");
    refuses(1, "huge.ppm", "run huge.ppm -o no.png");
    refuses(1, "large.ppm", "run large.ppm -o no.png");
    refuses(1, "--max-pixels", "run --size 16000000x16000000 -o no.png");
    refuses(1, "equalize",
            "run --size 90000x90000 -f 'testcard | equalize' --max-memory 1G -o no.ppm");
}

static void a_failed_allocation_is_named(void **state)
{
    (void)state;
    if (test_shell("ulimit -v 300000; \"$PIXFUSE\" --version").status != 0)
        test_skip("a sanitizer needs more address space than the limit leaves");
    test_result result =
        test_shell("ulimit -v 300000; echo P6 12000 12000 255 | \"$PIXFUSE\" run - "
                   "--device cpu -f 'rotate(90)' --max-memory 8G -o no.png");
    assert_contains(assert_exits(result, 1).err, "out of memory");
    assert_false(test_file_exists("no.png"));
}

static void other_frames_are_not_lost_in_place(void **state)
{
    (void)state;
    shell_succeeds("cp '%s' frames.webp", test_sample_path("webp/extended_anim.webp"));
    refuses(2, "other pages or frames", "run frames.webp -o frames.webp --format bmp --in-place");
    shell_succeeds("cmp '%s' frames.webp", test_sample_path("webp/extended_anim.webp"));
    succeeds("run frames.webp -o frames.webp --in-place");
    shell_check_json("info frames.webp --json", "j['pages'] == 6");
    succeeds("run frames.webp -o frames.webp --in-place --page 2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SHELL_TEST(memory_grows_with_width_only),
        SHELL_TEST(a_failed_write_keeps_the_old_file),
        SHELL_TEST(a_cut_input_keeps_the_old_file),
        SHELL_TEST(a_signal_keeps_the_old_file),
        SHELL_TEST(links_pipes_and_devices_are_written_through),
        SHELL_TEST(joined_netpbm_images_are_pages),
        SHELL_TEST(huge_claims_are_refused_at_once),
        SHELL_TEST(a_failed_allocation_is_named),
        SHELL_TEST(other_frames_are_not_lost_in_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
