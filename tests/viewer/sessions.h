/* A session with its real worker and no window. */
#ifndef TEST_SESSIONS_H
#define TEST_SESSIONS_H

#include "model/session.h"
#include "support/support.h"

extern view_session session;
extern int pictures_made;

/* Each test runs in a new folder, and its session is closed after it. */
#define SESSION_TEST(name) cmocka_unit_test_setup_teardown(name, enter_folder, close_session)
int enter_folder(void **state);
int close_session(void **state);

/* Returns once the first picture has come or failed. With no input it starts from 16x8. */
void open_session(const char *input, const char *device, const char *chain);
void open_subject(const view_subject *subject, const char *chain);

/* Runs the main loop until the condition holds. */
#define AWAIT(condition)                                                                           \
    for (int64_t since = g_get_monotonic_time(); !(condition);)                                    \
    take_turn(since, #condition)
void take_turn(int64_t since, const char *awaited);

/* Waits until the picture is that of the latest change. */
void settle(void);

/* The first pixel of the 8-bit result, as 0xRRGGBB. */
uint32_t shown_colour(void);
void assert_file_is_the_picture(const char *path);

/* Runs the copied command in another folder. */
void assert_command_gives_the_picture(void);

bool problem_has(const char *words);
const char *chain_text(void);
int32_t step_id(guint index);

/* As editors do: writes beside the file, and renames. */
void save_by_renaming(const char *path, const char *text);

/* Skips the test unless OpenCL runs in software, where a wild kernel does no harm. */
const char *software_opencl(void);

#endif
