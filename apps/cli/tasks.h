/* The work of one `run`: which input goes to which output. */
#ifndef CLI_TASKS_H
#define CLI_TASKS_H

#include "names.h"

typedef struct cli_task {
    char *input; /* NULL for a generator */
    char *output;
    char *input_place, *output_place; /* canonical, among several tasks; else NULL */
    char format[32];                  /* the output's, if its name does not say; else "" */
    bool still;                       /* the input is an image file */
    bool yields; /* a video among photographs, which has no claim to the output of one */
    bool left_out;
} cli_task;

typedef struct cli_tasks {
    cli_pattern pattern;
    bool several; /* a folder, or more than one input, was named */
    cli_task *items;
    int32_t count;
    int32_t passed_over, videos, existing, failed; /* files that have no task */
} cli_tasks;

/* Lists the work, and refuses any that would lose a file. Free the list whatever the result. */
int cli_tasks_collect(const cli_args *args, cli_tasks *tasks);
void cli_tasks_free(cli_tasks *tasks);

/* The options that each of the tasks runs with. */
pxf_io_options cli_tasks_options(const cli_args *args, const cli_tasks *tasks);

bool cli_task_replaces_input(const cli_task *task);

/* Runs one of them. */
pxf_status cli_task_run(const cli_task *task, pxf_chain *chain, pxf_io_options options,
                        pxf_error *error);

/* Makes the folders of an output that comes from a pattern, up to any frame number. */
int cli_task_prepare(const cli_tasks *tasks, const cli_task *task);

/* Spreads several tasks over the cores, and prints the summary. */
int cli_tasks_run(const cli_args *args, const cli_tasks *tasks, pxf_chain *chain);

#endif
