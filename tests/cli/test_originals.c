/* What a run may replace, what it tells of its losses, and what its messages may hold. */
#include "cli/shell.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>

static int count_text(const char *text, const char *words)
{
    int count = 0;
    for (; (text = strstr(text, words)); text++)
        count++;
    return count;
}

static void add_two_pages(const char *path)
{
    test_write_text(path, "P5 2 1 255\nABP5 2 1 255\nCD");
}

static void in_place_refuses_to_lose_content(void **state)
{
    (void)state;
    add_two_pages("two.pgm");
    refuses(2, "would lose the other pages or frames; write another file, or give --discard",
            "run two.pgm -f invert -o two.pgm --in-place");
    refuses(2, "would lose", "run - -f invert -o two.pgm <two.pgm");
    assert_contains(test_read_file("two.pgm", NULL), "CD");
    assert_contains(succeeds("run two.pgm -f flip -o two.pgm --in-place --discard").err,
                    "not kept in the pgm output: the other pages");
    assert_string_equal(shell_first_pixel("two.pgm"), "66");
}

/* A file whose name promises another format than it has is written in that one. */
static void alpha_and_depth_are_content(void **state)
{
    (void)state;
    succeeds("run --size 4x4 -f 'fill(#ff000080)' --format png -o alpha.jpg");
    refuses(2, "would lose alpha", "run alpha.jpg -o alpha.jpg --in-place");
    succeeds("run in.png --depth 16 --format png -o deep.jpg");
    refuses(2, "would lose the precision beyond 8 bits", "run deep.jpg -o deep.jpg --in-place");
    assert_string_equal(succeeds("run deep.jpg -o deep.jpg --in-place --depth 8").err, "");
}

static void a_chosen_page_needs_no_discard(void **state)
{
    (void)state;
    add_two_pages("two.pgm");
    assert_string_equal(succeeds("run two.pgm --page 2 -o second.pgm").err, "");
    assert_contains(succeeds("run two.pgm --page 2 -o two.pgm --in-place").err, "other pages");
    assert_string_equal(shell_first_pixel("two.pgm"), "67");
}

static void what_the_chain_is_made_from_is_spared(void **state)
{
    (void)state;
    shell_add_image("logo.png");
    shell_add_image("frame_1.png");
    shell_add_image("photos/logo.png");
    shell_add_image("photos/a.png");
    test_write_text("chain.txt", "gray");
    shell_succeeds("ln -s logo.png link.png");
    refuses(2, "an input of the chain", "run in.png -f 'blend(\"logo.png\")' -o logo.png");
    refuses(2, "an input of the chain", "run in.png -f 'blend(\"logo.png\")' -o link.png");
    refuses(2, "logo.png", "run in.png -f 'blend($l)' --input l=logo.png -o ./logo.png");
    refuses(2, "logo.png", "run photos -f 'blend(\"logo.png\")' -o '{name}.png'");
    refuses(2, "frame_1.png", "run in.png -f 'blend(\"frame_1.png\")' -o frame_%%d.png");
    refuses(2, "chain.txt", "run in.png -f @chain.txt --format png -o chain.txt --in-place");
    succeeds("compare in.png logo.png");
    succeeds("run in.png -f 'invert | blend(\"logo.png\", add)' -o logo.png --in-place");
    assert_string_equal(shell_first_pixel("logo.png"), "255 255 255");
    add_two_pages("two.pgm");
    refuses(2, "would lose", "run in.png -f 'blend(\"two.pgm\")' -o two.pgm --in-place");
}

static void closed_streams_leave_a_whole_image(void **state)
{
    (void)state;
    succeeds("run in.png -f invert -o wanted.png");
    shell_succeeds("\"$PIXFUSE\" run in.png -f invert -o in.png -v --in-place <&- >&- 2>&-");
    shell_succeeds("cmp in.png wanted.png");
    assert_exits(test_shell("\"$PIXFUSE\" run in.png --format png -o - >&-"), 1);
}

static void an_acl_and_attributes_are_kept(void **state)
{
    (void)state;
    /* Its version, then the owner rw, user 4242 rw, the group nothing, the mask rw, others nothing.
     */
    static const char name[] = "system.posix_acl_access",
                      acl[] = "\2\0\0\0\1\0\6\0\xff\xff\xff\xff\2\0\6\0\x92\x10\0\0"
                              "\4\0\0\0\xff\xff\xff\xff\x10\0\6\0\xff\xff\xff\xff"
                              "\x20\0\0\0\xff\xff\xff\xff";
    if (setxattr("in.png", name, acl, sizeof acl - 1, 0) != 0 ||
        setxattr("in.png", "user.rating", "5", 1, 0) != 0)
        test_skip("the file system has no ACLs");
    succeeds("run in.png -f invert -o in.png --in-place");
    char value[64] = "";
    assert_int_equal(getxattr("in.png", "user.rating", value, sizeof value), 1);
    assert_string_equal(value, "5");
    assert_int_equal(getxattr("in.png", name, value, sizeof value), sizeof acl - 1);
    assert_memory_equal(value, acl, sizeof acl - 1);

    shell_add_image("shared/private.png");
    assert_int_equal(chmod("shared/private.png", 0640), 0);
    assert_int_equal(setxattr("shared", "system.posix_acl_default", acl, sizeof acl - 1, 0), 0);
    succeeds("run shared/private.png -o shared/private.png --in-place");
    assert_true(getxattr("shared/private.png", name, NULL, 0) < 0 && errno == ENODATA);
    assert_string_equal(shell_succeeds("stat -c %%a shared/private.png").out, "640\n");
}

static void an_original_is_synced_before_it_is_replaced(void **state)
{
    (void)state;
    test_need_program("strace");
    const char *trace = "ASAN_OPTIONS=detect_leaks=0 strace -f -qq -e 'trace=/sync|rename' "
                        "-e signal=none \"$PIXFUSE\" run in.png --device cpu -o";
    const char *calls = shell_succeeds("%s in.png --in-place", trace).err;
    const char *synced = strstr(calls, "fsync(");
    test_require(synced);
    assert_contains(synced, "rename");
    assert_null(strstr(shell_succeeds("%s other.png", trace).err, "fsync("));
}

static void names_are_escaped_in_messages(void **state)
{
    (void)state;
    test_write_text("odd/bad\033[2J\n\xc2\x9b.png", "no image");
    add_two_pages("odd/tw\303\266\033[2J\n.pgm");
    test_write_text("odd/k\033[2J\n.txt", "blur(");
    static const char *const commands[] = {"run odd -v -o 'out/{name}.png'",
                                           "info odd/bad*",
                                           "info odd/tw*",
                                           "run in.png -f \"@$(echo odd/k*)\" -o o.png",
                                           "compare in.png odd/tw*",
                                           "run odd/tw* --size 1x1 -o o.png"};
    for (size_t i = 0; i < TEST_COUNT(commands); i++) {
        const char *said = test_pixfuse("%s 2>&1", commands[i]).out;
        assert_contains(said, "\\x1b[2J\\n");
        assert_null(strchr(said, '\033'));
        assert_null(strstr(said, "\xc2\x9b"));
    }
    assert_contains(succeeds("info odd/tw*").out, "tw\303\266");
    assert_contains(test_pixfuse("run in.png -f 'blur(' -o o.png").err, "\n  blur(\n");
}

static void a_folders_equal_notices_are_counted(void **state)
{
    (void)state;
    for (int i = 0; i < 5; i++)
        add_two_pages(test_format("pages/%d.pgm", i));
    test_write_file("pages/._0.pgm", "\0\5\26\7\0\2\0\0Mac OS X", 16);
    const char *said = succeeds("run pages -o 'out/{name}.png'").err;
    assert_int_equal(count_text(said, "the other pages"), 2);
    assert_contains(said, "5 files in all");
    assert_contains(said, "5 files written");
    assert_contains(said, "1 passed over");
    said = succeeds("run pages -v -o 'out/{name}.png'").err;
    assert_int_equal(count_text(said, "the other pages"), 5);
}

static void an_unreadable_twin_does_not_stop_a_folder(void **state)
{
    (void)state;
    shell_add_image("shoot/a.png");
    test_write_file("shoot/a.psd", "8BPS\0\1\0\0\0\0\0\0\0\3", 14);
    static const char header[] = "\x93NUMPY\1\0\x3a\0"
                                 "{'descr': '|u1', 'fortran_order': False, 'shape': (1,), }\n7";
    test_write_file("shoot/a.npy", header, sizeof header - 1);
    static const char cut[] = "\x93NUMPY\1\0\x3c\0"
                              "{'descr': '|u1', 'fortran_order': False, 'shape': (2, 2), }\n7";
    test_write_file("shoot/cut.npy", cut, sizeof cut - 1);
    const char *said = assert_exits(test_pixfuse("run shoot -o 'out/{name}.bmp'"), 1).err;
    assert_contains(said, "a.psd: ");
    assert_contains(said, "cut.npy: the file is truncated");
    assert_contains(said, "2 failed, 1 passed over");
    succeeds("compare in.png out/a.bmp");
    test_write_text("shoot/a.bmp", "damaged");
    refuses(2, "Nothing was written", "run shoot -o 'shoot/{name}.bmp' --in-place");
    assert_string_equal(test_read_file("shoot/a.bmp", NULL), "damaged");
}

static void a_folders_videos_become_animations(void **state)
{
    (void)state;
    shell_add_image("mixed/live.png");
    succeeds("run in.png --frames 3 -f 'expr(\"r = frame / 2\")' -o mixed/live.y4m");
    shell_succeeds("cp mixed/live.y4m mixed/clip.y4m");
    assert_contains(succeeds("run mixed -o 'out/{name}.webp'").err, "1 passed over as videos");
    shell_check_json("info out/clip.webp --json", "j['pages'] == 3");
    shell_check_json("info out/live.webp --json", "j['pages'] == 1");
    assert_contains(succeeds("run mixed -o 'out/{name}.png'").err, "2 passed over as videos");
}

static void info_shows_what_would_be_lost(void **state)
{
    (void)state;
    add_two_pages("two.pgm");
    assert_contains(succeeds("info two.pgm").out, "the other pages or frames: not kept");
    shell_check_json("info two.pgm --json",
                     "[(p['content'], p['fate']) for p in j['parts']] == [(True, 'lost')]");
    shell_check_json("info in.png --json", "j['parts'] == []");
}

static void encoding_options_that_cannot_apply_are_refused(void **state)
{
    (void)state;
    refuses(2, "jpeg cannot be written with --lossless", "run in.png --lossless -o o.jpg");
    refuses(2, "bmp cannot be written with --progressive", "run in.png --progressive -o o.bmp");
    refuses(2, "png cannot be written with --subsampling", "run in.png --subsampling 420 -o o.png");
    refuses(2, "do not go together", "run in.png --lossless --quality 50 -o o.webp");
    refuses(2, "444|422|420", "run in.png --subsampling 411 -o o.jpg");
    succeeds("run in.png --lossless --subsampling 4:4:4 -o o.png");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SHELL_TEST(in_place_refuses_to_lose_content),
        SHELL_TEST(alpha_and_depth_are_content),
        SHELL_TEST(a_chosen_page_needs_no_discard),
        SHELL_TEST(what_the_chain_is_made_from_is_spared),
        SHELL_TEST(closed_streams_leave_a_whole_image),
        SHELL_TEST(an_acl_and_attributes_are_kept),
        SHELL_TEST(an_original_is_synced_before_it_is_replaced),
        SHELL_TEST(names_are_escaped_in_messages),
        SHELL_TEST(a_folders_equal_notices_are_counted),
        SHELL_TEST(an_unreadable_twin_does_not_stop_a_folder),
        SHELL_TEST(a_folders_videos_become_animations),
        SHELL_TEST(info_shows_what_would_be_lost),
        SHELL_TEST(encoding_options_that_cannot_apply_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
