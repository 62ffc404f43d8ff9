#include "progress.h"

#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

static const double REDRAW_SECONDS = 0.1;
enum { BAR_CELLS = 20, GRACE_SECONDS = 2 };

double cli_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

cli_bar cli_bar_start(const cli_args *args)
{
    const char *term = getenv("TERM");
    bool able = isatty(STDERR_FILENO) && !(term && strcmp(term, "dumb") == 0);
    double now = cli_seconds();
    return (cli_bar){.shown = able && !args->quiet && !args->progress,
                     .lines = args->progress,
                     .start = now,
                     .drawn = now};
}

/* A line that wraps could not be drawn over. */
static void show_fitted(char *line)
{
    struct winsize window;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0 &&
        window.ws_col <= strlen(line))
        line[window.ws_col - 1] = '\0';
    cli_status_line(line);
}

void cli_bar_update(cli_bar *bar, int64_t done, int64_t total, const char *unit, int64_t dropped)
{
    double now = bar->shown || bar->lines ? cli_seconds() : 0;
    if (done <= 0 || now < bar->drawn + REDRAW_SECONDS)
        return;
    bar->drawn = now;
    if (bar->lines) {
        fprintf(stderr, "progress: %" PRId64 "/%" PRId64 " %s\n", done, total, unit);
        return;
    }
    double rate = (double)done / (now - bar->start);
    char lost[40] = "", line[200];
    if (dropped > 0)
        snprintf(lost, sizeof lost, ", %" PRId64 " dropped", dropped);
    if (total < done) {
        snprintf(line, sizeof line, "%" PRId64 " %s, %.1f/s%s", done, unit, rate, lost);
    } else {
        char cells[BAR_CELLS + 1] = "";
        memset(cells, '#', (size_t)(BAR_CELLS * done / total));
        int64_t left = (int64_t)((double)(total - done) / rate + 0.5);
        snprintf(line, sizeof line,
                 "[%-*s] %" PRId64 "/%" PRId64 " %s, %.1f/s, %" PRId64 ":%02d left%s", BAR_CELLS,
                 cells, done, total, unit, rate, left / 60, (int)(left % 60), lost);
    }
    show_fitted(line);
}

static atomic_int stop_signal;
static atomic_llong stop_millisecond;

static void die_by(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

static void on_signal(int number)
{
    long long now = (long long)(cli_seconds() * 1000);
    if (!stop_signal) {
        stop_millisecond = now;
        stop_signal = number;
        alarm(GRACE_SECONDS);
    } else if (number == SIGALRM || now > stop_millisecond + 500) {
        /* One that comes sooner is the same request, sent to the process and to its group. */
        die_by(stop_signal);
    }
}

void cli_stop_catch(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGALRM};
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART}, before;
    for (size_t i = 0; i < CLI_COUNT(numbers); i++)
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
}

bool cli_stop_asked(void)
{
    return stop_signal != 0;
}

bool cli_stop_progress(void *user, const pxf_progress *progress)
{
    (void)user;
    if (!stop_signal)
        return true;
    if (progress->frames)
        alarm(0);
    return false;
}

void cli_stop_deliver(void)
{
    if (stop_signal)
        die_by(stop_signal);
}
