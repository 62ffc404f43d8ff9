/* The commands and their options. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "cli.h"

enum {
    CLI_RUN = 1 << 0,
    CLI_VIEW = 1 << 1,
    CLI_PLAN = 1 << 2,
    CLI_BENCH = 1 << 3,
    CLI_COMPARE = 1 << 4,
    CLI_INFO = 1 << 5,
    CLI_DEVICES = 1 << 6,
    CLI_FILTERS = 1 << 7,
};

typedef struct cli_command {
    const char *name;
    unsigned bit;
    cli_command_fn *run;
    int32_t least_operands, most_operands;
    const char *usage, *summary, *details;
} cli_command;

/* `argv` ends with NULL, and outlives `args`, which is to be freed whatever the result. */
int cli_args_parse(const cli_command *command, char **argv, cli_args *args);
void cli_args_free(cli_args *args);

void cli_options_print(const cli_command *command);

#endif
