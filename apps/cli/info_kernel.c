#include "cli.h"

int cli_info_kernel(const cli_args *args, const char *path)
{
    (void)args;
    return cli_fail(CLI_FAILED, "%s: this build cannot describe kernels", path);
}
