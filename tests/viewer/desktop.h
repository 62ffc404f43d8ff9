/* An X server of the tests' own: programs on it, its screen, and its keyboard and mouse. */
#ifndef TEST_DESKTOP_H
#define TEST_DESKTOP_H

#include "support/support.h"

#include <sys/types.h>
#include <time.h>

/* Each test runs in a new folder, and what it launched is ended after it. */
#define DESKTOP_TEST(name) cmocka_unit_test_setup_teardown(name, desktop_enter, desktop_leave)
int desktop_enter(void **state);
int desktop_leave(void **state);
int desktop_close(void **state);

/* Starts a line of sh, and the server if need be. What it prints goes to the file "log". */
pid_t desktop_launch(const char *line);

/* The exit status of a launched program, or -1 while it runs. */
int desktop_status(pid_t program);

/* Waits for a window whose title matches, and gives it the keyboard. */
void desktop_focus(const char *title);
bool desktop_has_window(const char *title);
int desktop_count_windows(void); /* menus too */
void xdotool(const char *format, ...) TEST_PRINTF(1, 2);

/* The pixels of one colour, 0xRRGGBB, that are on the screen now. */
typedef struct patch {
    int count, left, top, right, bottom;
} patch;
patch desktop_find(uint32_t colour);
uint32_t desktop_pixel(int x, int y);

/* Polls until the condition holds. */
#define AWAIT(condition)                                                                           \
    for (time_t since = time(NULL); !(condition);)                                                 \
    desktop_pause(since, #condition, __LINE__)
void desktop_pause(time_t since, const char *awaited, int line);

#endif
