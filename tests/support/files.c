#include "support/files.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 16 };

static char *root;
static pid_t root_owner;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    remove(path);
    return 0;
}

static void remove_root(void)
{
    if (getpid() == root_owner)
        nftw(root, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static char *make_folder(char *pattern)
{
    if (!mkdtemp(pattern))
        test_fail("cannot make %s: %s", pattern, strerror(errno));
    return pattern;
}

const char *test_temp_path(const char *format, ...)
{
    if (!root) {
        root = make_folder(test_format("%s/pixfuse-test-XXXXXX", test_setting("TMPDIR", "/tmp")));
        root_owner = getpid();
        atexit(remove_root);
    }
    va_list arguments;
    va_start(arguments, format);
    const char *name = test_vformat(format, arguments);
    va_end(arguments);
    return test_format("%s/%s", root, name);
}

const char *test_temp_folder(void)
{
    return make_folder(test_format("%s", test_temp_path("XXXXXX")));
}

const char *test_write_file(const char *path, const void *bytes, size_t count)
{
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/'))
        mkdir(test_format("%.*s", (int)(slash - path), path), 0777);
    FILE *file = fopen(path, "wb");
    if (!file)
        test_fail("cannot write %s: %s", path, strerror(errno));
    size_t written = count ? fwrite(bytes, 1, count, file) : 0;
    test_require(fclose(file) == 0 && written == count);
    return path;
}

const char *test_write_text(const char *path, const char *text)
{
    return test_write_file(path, text, strlen(text));
}

char *test_read_file(const char *path, size_t *count)
{
    struct stat status;
    FILE *file = stat(path, &status) == 0 ? fopen(path, "rb") : NULL;
    if (!file)
        test_fail("cannot read %s: %s", path, strerror(errno));
    char *bytes = test_keep((size_t)status.st_size + 1);
    size_t got = fread(bytes, 1, (size_t)status.st_size, file);
    fclose(file);
    test_require(got == (size_t)status.st_size);
    if (count)
        *count = got;
    return bytes;
}

bool test_file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

static _Thread_local int files_counted;

static int count_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)path, (void)status, (void)walk;
    files_counted += kind != FTW_D && kind != FTW_DNR;
    return 0;
}

int test_count_files(const char *folder)
{
    files_counted = 0;
    nftw(folder, count_entry, OPEN_FOLDERS, FTW_PHYS);
    return files_counted;
}

const char *test_sample_path(const char *name)
{
    const char *folder = test_setting("PIXFUSE_TEST_DATA", NULL);
    if (!folder)
        test_skip("PIXFUSE_TEST_DATA is not set");
    const char *path = test_format("%s/%s", folder, name);
    if (!test_file_exists(path))
        test_fail("the sample %s is missing", path);
    return path;
}

const char *test_beside_program(const char *name)
{
    char program[PATH_MAX];
    test_require(realpath("/proc/self/exe", program));
    return test_format("%.*s/%s", (int)(strrchr(program, '/') - program), program, name);
}
