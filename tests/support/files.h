/* Temporary files, and the public samples. Returned text lasts until the program ends. */
#ifndef TEST_FILES_H
#define TEST_FILES_H

#include "support/check.h"

/* A new, empty folder, and a path in a folder that the whole program shares. Both go at exit. */
const char *test_temp_folder(void);
const char *test_temp_path(const char *format, ...) TEST_PRINTF(1, 2);

/* Each makes the folders on the way, and returns `path`. */
const char *test_write_file(const char *path, const void *bytes, size_t count);
const char *test_write_text(const char *path, const char *text);

/* A zero follows the bytes. `count` may be NULL. */
char *test_read_file(const char *path, size_t *count);
bool test_file_exists(const char *path);

/* The files under a folder at any depth, hidden ones too. */
int test_count_files(const char *folder);

/* The path of a sample such as "lut/iridas_1d.cube". Skips the test if $PIXFUSE_TEST_DATA is unset,
 * and fails it if the sample is missing. */
const char *test_sample_path(const char *name);

/* A file in the running program's own folder. */
const char *test_beside_program(const char *name);

#endif
