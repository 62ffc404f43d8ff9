/* Inputs, and outputs that appear whole or not at all. */
#include "formats/pictures.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static pxf_output *draft(const char *path, const char *text)
{
    pxf_output *output;
    assert_ok(pxf_output_open(path, &output, &test_error));
    assert_ok(pxf_output_write(output, text, strlen(text), &test_error));
    assert_ok(pxf_output_flush(output, &test_error));
    return output;
}

static void commit(pxf_output *output)
{
    assert_ok(pxf_output_commit(output, &test_error));
    pxf_output_close(output);
}

static mode_t mode_of(const char *path)
{
    struct stat status;
    test_require(lstat(path, &status) == 0);
    return status.st_mode;
}

static void a_file_changes_only_at_the_commit(void **state)
{
    (void)state;
    const char *folder = test_temp_folder(), *path = test_format("%s/%0255d", folder, 7);
    pxf_output_close(draft(path, "discarded"));
    assert_int_equal(test_count_files(folder), 0);

    mode_t mask = umask(027);
    commit(draft(path, "old"));
    umask(mask);
    assert_int_equal(mode_of(path) & 0777, 0640);
    chmod(path, 0604);
    pxf_output *output = draft(path, "new");
    assert_string_equal(test_read_file(path, NULL), "old");
    commit(output);
    assert_string_equal(test_read_file(path, NULL), "new");
    assert_int_equal(mode_of(path) & 0777, 0604);
    assert_int_equal(test_count_files(folder), 1);

    output = draft(path, "aside");
    assert_ok(pxf_output_commit_as(output, test_format("%s/other", folder), &test_error));
    pxf_output_close(output);
    assert_string_equal(test_read_file(path, NULL), "new");
    assert_string_equal(test_read_file(test_format("%s/other", folder), NULL), "aside");
}

static void a_killed_writer_harms_nothing(void **state)
{
    (void)state;
    const char *folder = test_temp_folder();
    const char *path = test_write_text(test_format("%s/file", folder), "old");
    pid_t child = fork();
    if (child == 0) {
        draft(path, "new");
        raise(SIGKILL);
    }
    int status;
    test_require(waitpid(child, &status, 0) == child && WIFSIGNALED(status));
    assert_string_equal(test_read_file(path, NULL), "old");
    int nameless = open(folder, O_TMPFILE | O_RDWR, 0600);
    assert_int_equal(test_count_files(folder), nameless >= 0 ? 1 : 2);
    close(nameless);
}

static void every_format_reports_a_full_disk(void **state)
{
    (void)state;
    const pxf_format *format;
    for (int32_t i = 0; (format = pxf_format_at(i)); i++) {
        const char *folder = test_temp_folder();
        const char *path = test_write_text(test_format("%s/a.%s", folder, format->name), "old");
        pxf_image image =
            make_scene(pxf_format_fit(format, &TEST_SHAPE(200, 120, PXF_U8, PXF_RGB)));
        size_t size = save(format->name, &image, (pxf_writer_options){0}).size;
        struct rlimit before;
        getrlimit(RLIMIT_FSIZE, &before);
        signal(SIGXFSZ, SIG_IGN);
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){i % 2 ? size - 1 : size / 2, before.rlim_max});
        pxf_status status = try_save(path, &image, (pxf_writer_options){0}, 7);
        setrlimit(RLIMIT_FSIZE, &before);
        assert_int_equal(status, PXF_ERROR_IO);
        assert_string_equal(test_error.message,
                            test_format("%s: cannot write: File too large", path));
        assert_string_equal(test_read_file(path, NULL), "old");
        assert_int_equal(test_count_files(folder), 1);
    }
}

static void links_are_followed_and_kept(void **state)
{
    (void)state;
    const char *folder = test_temp_folder(), *link = test_format("%s/link", folder);
    const char *loop = test_format("%s/loop", folder);
    test_write_text(test_format("%s/inner/other", folder), "");
    test_require(symlink("inner/hop", link) == 0 && symlink("loop", loop) == 0 &&
                 symlink("target", test_format("%s/inner/hop", folder)) == 0);
    for (int round = 0; round < 2; round++) {
        commit(draft(link, round ? "replaced" : "made"));
        assert_true(S_ISLNK(mode_of(link)));
        assert_string_equal(test_read_file(test_format("%s/inner/target", folder), NULL),
                            round ? "replaced" : "made");
    }
    pxf_output *output;
    assert_fails(pxf_output_open(loop, &output, &test_error), PXF_ERROR_IO, "symbolic links");
    assert_fails(pxf_output_open(folder, &output, &test_error), PXF_ERROR_IO, "Is a directory");
    assert_fails(pxf_output_open(test_format("%s/no/a", folder), &output, &test_error),
                 PXF_ERROR_IO, "No such file");
}

/* Both ends stay open. */
static const char *make_pipe(int *reading)
{
    const char *path = test_format("%s/pipe", test_temp_folder());
    test_require(mkfifo(path, 0600) == 0);
    *reading = open(path, O_RDWR | O_NONBLOCK);
    return path;
}

static void a_pipe_gets_what_was_written_out_of_order(void **state)
{
    (void)state;
    int reading;
    char text[8] = "";
    size_t got;
    const char *path = make_pipe(&reading);
    pxf_output *output;
    assert_ok(pxf_output_open(path, &output, &test_error));
    assert_false(pxf_output_seekable(output));
    assert_ok(pxf_output_make_seekable(output, &test_error));
    assert_ok(pxf_output_write(output, "abcdef", 6, &test_error));
    assert_ok(pxf_output_seek(output, 1, &test_error));
    assert_ok(pxf_output_write(output, "X", 1, &test_error));
    assert_ok(pxf_output_read_at(output, 1, text, 7, &got, &test_error));
    assert_string_equal(text, "Xcdef");
    assert_int_equal(read(reading, text, 7), -1);
    commit(output);
    assert_int_equal(read(reading, text, 7), 6);
    assert_string_equal(text, "aXcdef");
    assert_true(S_ISFIFO(mode_of(path)));
    close(reading);
}

static bool at_once(void *user)
{
    (void)user;
    return true;
}

static void a_silent_pipe_can_be_cancelled(void **state)
{
    (void)state;
    int writing;
    char text[4];
    pxf_input *input;
    assert_ok(pxf_input_open(make_pipe(&writing), &input, &test_error));
    pxf_input_watch(input, at_once, NULL);
    assert_int_equal(write(writing, "abc", 3), 3);
    assert_int_equal(pxf_input_size(input), -1);
    assert_ok(pxf_input_seek(input, 1, &test_error));
    assert_fails(pxf_input_seek(input, 0, &test_error), PXF_ERROR_IO, "backwards");
    assert_fails(pxf_input_read(input, text, 3, &test_error), PXF_ERROR_CANCELLED, "cancelled");
    pxf_input_close(input);
    close(writing);
}

static void reads_and_seeks_agree_with_the_file(void **state)
{
    (void)state;
    enum { SIZE = 300000 };
    test_random random = {2};
    uint8_t *bytes = test_keep(SIZE), *got = test_keep(SIZE);
    for (size_t i = 0; i < SIZE; i++)
        bytes[i] = (uint8_t)test_random_bits(&random);
    pxf_input *input;
    assert_ok(
        pxf_input_open(test_write_file(test_temp_path("noise"), bytes, SIZE), &input, &test_error));
    for (int32_t round = 0, at = 0; round < 2000; round++) {
        int32_t reach = 1 << test_random_int(&random, 0, 17);
        int32_t start = at + test_random_int(&random, -reach, reach);
        int32_t size = test_random_int(&random, 0, 1 << test_random_int(&random, 0, 17));
        at = start < 0 || start + size > SIZE ? 0 : start;
        assert_ok(pxf_input_seek(input, at, &test_error));
        assert_ok(pxf_input_read(input, got, (size_t)size, &test_error));
        test_require(memcmp(got, bytes + at, (size_t)size) == 0);
        at += size;
        assert_int_equal(pxf_input_position(input), at);
    }
    assert_fails(pxf_input_read_at(input, SIZE - 1, got, 2, &test_error), PXF_ERROR_FORMAT,
                 "truncated");
    pxf_input_close(input);
    assert_fails(pxf_input_open(test_temp_folder(), &input, &test_error), PXF_ERROR_IO,
                 "Is a directory");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_changes_only_at_the_commit),
        cmocka_unit_test(a_killed_writer_harms_nothing),
        cmocka_unit_test(every_format_reports_a_full_disk),
        cmocka_unit_test(links_are_followed_and_kept),
        cmocka_unit_test(a_pipe_gets_what_was_written_out_of_order),
        cmocka_unit_test(a_silent_pipe_can_be_cancelled),
        cmocka_unit_test(reads_and_seeks_agree_with_the_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
