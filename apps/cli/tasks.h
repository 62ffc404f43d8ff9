/* The work of one `run`: which input goes to which outputs. */
#ifndef CLI_TASKS_H
#define CLI_TASKS_H

#include "names.h"

/* One -o, --save or --input. */
typedef struct cli_role {
    const char *picture; /* NULL for -o */
    cli_pattern pattern;
} cli_role;

typedef struct cli_roles {
    cli_role *items;
    int32_t count;
} cli_roles;

/* The file that has a role in one task. */
typedef struct cli_file {
    const cli_role *role;
    char *path;
    char *place; /* canonical, among several tasks; else NULL */
} cli_file;

typedef struct cli_files {
    cli_file *items;
    int32_t count;
} cli_files;

typedef struct cli_task {
    char *input;       /* NULL for a generator */
    char *input_place; /* as for a file */
    cli_files outputs; /* that of -o comes first */
    cli_files seconds; /* the inputs that are the job's to read */
    int32_t index;     /* which it draws by, whatever is skipped */
    char format[32];   /* of the outputs whose name does not say; else "" */
    bool still;        /* the input is an image file */
    bool named;        /* on the command line, and not found in a folder */
    bool yields;       /* a video among photographs, which has no claim to the output of one */
    bool left_out;
} cli_task;

typedef struct cli_tasks {
    cli_roles outputs, seconds;
    bool several; /* a folder, or more than one input, was named */
    cli_task *items;
    int32_t count;
    int32_t passed_over, videos, companions, failed; /* inputs that have no task */
    int32_t existing;                                /* outputs */
} cli_tasks;

/* Lists the work, and refuses any that would lose a file. Free the list whatever the result. */
int cli_tasks_collect(const cli_args *args, const cli_pairs *seconds, cli_tasks *tasks);
void cli_tasks_free(cli_tasks *tasks);

/* Of several tasks: leaves out those whose input is another's second input. */
void cli_tasks_find_companions(const cli_args *args, cli_tasks *tasks);

/* Likewise: refuses outputs that would replace each other or an input, or leaves their tasks out.
 */
int cli_tasks_check_clashes(const cli_args *args, cli_tasks *tasks);

/* The options that each of the tasks runs with. */
pxf_io_options cli_tasks_options(const cli_args *args, const cli_tasks *tasks);

/* pxf_job_check and pxf_job_run for one of them. */
pxf_status cli_task_check(const cli_task *task, pxf_io_options options, pxf_file_kind *kind,
                          pxf_error *error);
pxf_status cli_task_run(const cli_task *task, pxf_chain *chain, pxf_io_options options,
                        pxf_error *error);

/* Makes the folders of the outputs that come from a pattern, up to any frame number. */
int cli_task_prepare(const cli_task *task);

/* Spreads several tasks over the cores, and prints the summary. */
int cli_tasks_run(const cli_args *args, const cli_tasks *tasks, pxf_chain *chain);

#endif
