#include "desktop.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WIDTH = 1280, HEIGHT = 800, MOST_PROGRAMS = 4 };
enum { PATIENCE_SECONDS = 90, POLL_MICROSECONDS = 25000 };

/* No GPU, and nothing of the user's session or settings. The toolkit leaks, and its allocations
 * cannot be told from ours, so leaks are left to the tests that have no window. Freed memory is
 * spoilt, as no sanitizer sees the toolkit use it. */
static const char *const settings[][2] = {{"GDK_BACKEND", "x11"},
                                          {"GDK_SCALE", "1"},
                                          {"G_SLICE", "always-malloc"},
                                          {"MALLOC_PERTURB_", "165"},
                                          {"GDK_DEBUG", "gl-disable"},
                                          {"GSK_RENDERER", "cairo"},
                                          {"GTK_A11Y", "none"},
                                          {"GTK_IM_MODULE", "simple"},
                                          {"GIO_USE_VFS", "local"},
                                          {"GIO_USE_VOLUME_MONITOR", "unix"},
                                          {"GSETTINGS_BACKEND", "memory"},
                                          {"DBUS_SESSION_BUS_ADDRESS", "disabled:"},
                                          {"DBUS_SYSTEM_BUS_ADDRESS", "disabled:"},
                                          {"PIXFUSE_VIEW_TIMEOUT", "1000"},
                                          {"LSAN_OPTIONS", "detect_leaks=0"}};

static pid_t server, programs[MOST_PROGRAMS];
static const volatile uint32_t *screen;

static pid_t spawn(const char *line, int signal_at_our_end)
{
    const char *command = test_format("exec %s >>log 2>&1 </dev/null", line);
    pid_t child = fork();
    test_require(child >= 0);
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, signal_at_our_end);
        execlp("sh", "sh", "-c", command, NULL);
        _exit(127);
    }
    return child;
}

/* The server keeps its screen in an XWD file, which ends with the pixels. */
static void map_screen(const char *path)
{
    struct stat status;
    int file = open(path, O_RDONLY);
    test_require(file >= 0 && fstat(file, &status) == 0);
    const char *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_SHARED, file, 0);
    close(file);
    test_require(bytes != MAP_FAILED);
    screen = (const uint32_t *)(bytes + status.st_size) - WIDTH * HEIGHT;
}

static void start_server(void)
{
    test_need_program("Xvfb");
    test_need_program("xdotool");
    const char *folder = test_temp_folder(), *number = test_format("%s/number", folder);
    test_write_text(number, "");
    /* Keys do not repeat, however late their release comes. */
    server = spawn(test_format("Xvfb -displayfd 9 -screen 0 %dx%dx24 -fbdir '%s' -nolisten tcp "
                               "-noreset -nocursor -r -extension GLX 9>'%s'",
                               WIDTH, HEIGHT, folder, number),
                   SIGTERM);
    AWAIT(strchr(test_read_file(number, NULL), '\n'));
    setenv("DISPLAY", test_format(":%ld", strtol(test_read_file(number, NULL), NULL, 10)), 1);
    for (size_t i = 0; i < TEST_COUNT(settings); i++)
        setenv(settings[i][0], settings[i][1], 1);
    setenv("XDG_CONFIG_HOME", folder, 1);
    setenv("XDG_DATA_HOME", folder, 1);
    map_screen(test_format("%s/Xvfb_screen0", folder));
}

pid_t desktop_launch(const char *line)
{
    if (!screen)
        start_server();
    size_t place = 0;
    while (place < MOST_PROGRAMS && programs[place])
        place++;
    test_require(place < MOST_PROGRAMS);
    return programs[place] = spawn(line, SIGKILL);
}

int desktop_status(pid_t program)
{
    siginfo_t ended = {0};
    test_require(waitid(P_PID, (id_t)program, &ended, WEXITED | WNOHANG | WNOWAIT) == 0);
    return !ended.si_pid ? -1 : ended.si_status + (ended.si_code == CLD_EXITED ? 0 : 128);
}

static void end(pid_t *program, int how)
{
    if (*program && kill(*program, how) == 0)
        waitpid(*program, NULL, 0);
    *program = 0;
}

int desktop_enter(void **state)
{
    (void)state;
    return chdir(test_temp_folder());
}

int desktop_leave(void **state)
{
    (void)state;
    for (size_t i = 0; i < MOST_PROGRAMS; i++)
        end(&programs[i], SIGKILL);
    AWAIT(!screen || !desktop_has_window("pixfuse"));
    if (screen) /* or a tooltip might open in the next test */
        xdotool("mousemove %d %d", WIDTH / 2, HEIGHT / 2);
    return 0;
}

int desktop_close(void **state)
{
    (void)state;
    end(&server, SIGTERM);
    return 0;
}

bool desktop_has_window(const char *title)
{
    return test_shell("xdotool search --onlyvisible --name '%s'", title).status == 0;
}

int desktop_count_windows(void)
{
    return (int)strtol(test_shell("xdotool search --onlyvisible --name '' | wc -l").out, NULL, 10);
}

void desktop_focus(const char *title)
{
    AWAIT(test_shell("xdotool search --onlyvisible --name '%s' windowfocus", title).status == 0);
}

void xdotool(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *rest = test_vformat(format, arguments);
    va_end(arguments);
    assert_exits(test_shell("xdotool %s", rest), 0);
}

uint32_t desktop_pixel(int x, int y)
{
    return screen[y * WIDTH + x] & 0xffffff;
}

patch desktop_find(uint32_t colour)
{
    patch found = {.left = WIDTH};
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            if (desktop_pixel(x, y) != colour)
                continue;
            found = (patch){found.count + 1, x < found.left ? x : found.left,
                            found.count ? found.top : y, x > found.right ? x : found.right, y};
        }
    }
    return found;
}

void desktop_pause(time_t since, const char *awaited, int line)
{
    if (time(NULL) - since > PATIENCE_SECONDS)
        test_fail("line %d: never true: %s\n%s", line, awaited,
                  test_file_exists("log") ? test_read_file("log", NULL) : "");
    usleep(POLL_MICROSECONDS);
}
