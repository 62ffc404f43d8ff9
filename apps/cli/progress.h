/* The progress bar, and stopping on request. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include "cli.h"

/* A clock that never goes back. */
double cli_seconds(void);

/* One thread at a time may use it. */
typedef struct cli_bar {
    bool shown;
    bool lines; /* --progress: a line for each update, in place of the bar */
    double start, drawn;
} cli_bar;

/* It is shown on a terminal only, and only once the work has taken a moment. */
cli_bar cli_bar_start(const cli_args *args);

/* `total` is 0 if unknown; `unit` is a plural. */
void cli_bar_update(cli_bar *bar, int64_t done, int64_t total, const char *unit, int64_t dropped);

/* From now on Ctrl-C, SIGTERM and SIGHUP ask for a stop. If no one takes the request up, or it is
 * made again a moment later, they end the process as they would have. */
void cli_stop_catch(void);
bool cli_stop_asked(void);

/* A progress callback that takes the request up. A video may then take its time to close. */
bool cli_stop_progress(void *user, const pxf_progress *progress);

/* If a stop was asked for, ends the process by that signal, so that a calling shell stops too. */
void cli_stop_deliver(void);

#endif
