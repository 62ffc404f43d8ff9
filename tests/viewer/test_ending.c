/* A window that is killed leaves no process behind. Reading a pipe that stays silent stands in for
 * endless work. Each session is in a child, as GLib's threads would not survive a fork. */
#include "model/saving.h"
#include "sessions.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum { PATIENCE_SECONDS = 90, POLL_MICROSECONDS = 10000 };

static void pause_for(time_t since, const char *awaited)
{
    if (time(NULL) - since > PATIENCE_SECONDS)
        test_fail("%s never came", awaited);
    g_usleep(POLL_MICROSECONDS);
}

static pid_t start_window(void (*work)(void))
{
    /* Its orphans become this process's children. */
    test_require(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0 && mkfifo("silent", 0600) == 0);
    pid_t window = fork();
    test_require(window >= 0);
    if (window == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        /* A leak check starts a process of its own, which would be counted if cut short. */
        setenv("LSAN_OPTIONS", "detect_leaks=0", 1);
        work();
        _exit(1);
    }
    return window;
}

static void assert_all_end(int expected)
{
    int count = 0;
    pid_t ended;
    for (time_t since = time(NULL); (ended = waitpid(-1, NULL, WNOHANG)) >= 0;) {
        if (ended)
            count++;
        else
            pause_for(since, "the end of the last process");
    }
    assert_int_equal(count, expected);
}

static void die_as_the_worker_starts(void)
{
    view_subject subject = {.input = "silent", .device = "cpu"};
    test_require(view_session_init(&session, test_beside_program("pixfuse-view"), &subject));
    AWAIT(session.flight.active);
    raise(SIGKILL);
}

static void a_worker_that_is_still_starting_ends(G_GNUC_UNUSED void **state)
{
    start_window(die_as_the_worker_starts);
    int silent = open("silent", O_RDWR | O_CLOEXEC);
    assert_all_end(2);
    close(silent);
}

static void save_for_ever(void)
{
    open_session("in.ppm", "cpu", "invert");
    settle();
    test_require(unlink("in.ppm") == 0 && symlink("silent", "in.ppm") == 0);
    view_saving_start(&session, "out.png", (view_encoding){0});
    pause();
}

static void a_save_ends_and_keeps_the_old_file(G_GNUC_UNUSED void **state)
{
    test_write_text("in.ppm", "P6 1 1 255\nRGB");
    test_write_text("out.png", "old");
    pid_t window = start_window(save_for_ever);
    int silent;
    for (time_t since = time(NULL); (silent = open("silent", O_WRONLY | O_NONBLOCK)) < 0;)
        pause_for(since, "the pipe's reader");
    kill(window, SIGKILL);
    assert_all_end(3);
    close(silent);
    assert_string_equal(test_read_file("out.png", NULL), "old");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(a_worker_that_is_still_starting_ends),
        SESSION_TEST(a_save_ends_and_keeps_the_old_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
