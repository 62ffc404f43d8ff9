#include "cli.h"

int cli_guard(const cli_args *args, cli_command_fn *command)
{
    return command(args);
}
