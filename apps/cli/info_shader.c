/* `info` for a fragment shader: what a chain may set in it. */
#include "cli.h"
#include "params.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* For free(). */
static char *step_for(const char *path)
{
    char *step = cli_resize(NULL, 2 * strlen(path) + sizeof "shader(\"\")", 1);
    char *end = stpcpy(step, "shader(\"");
    for (; *path; *end++ = *path++)
        if (*path == '"' || *path == '\\')
            *end++ = '\\';
    memcpy(end, "\")", sizeof "\")");
    return step;
}

static void print_param(const pxf_param_info *param, int name_width)
{
    printf("  %-*s  %-7s  %s", name_width, param->name, cli_param_kind(param),
           param->automatic      ? param->automatic
           : param->default_text ? param->default_text
                                 : "not set");
    if (param->choices) {
        for (int32_t i = 0; param->choices[i]; i++)
            printf("%s\"%s\"", i ? ", " : " (", CLI_PRINTABLE(param->choices[i]));
        putchar(')');
    } else if (!param->automatic && cli_param_is_numeric(param)) {
        printf(" (%g to %g)", param->slider_min, param->slider_max);
    }
    putchar('\n');
}

static void print_text(const char *path, const pxf_chain *chain, int32_t first)
{
    const pxf_param_info *param;
    int name_width = 0;
    for (int32_t i = first; (param = pxf_chain_param(chain, 0, i)); i++)
        name_width = (int)strlen(param->name) > name_width ? (int)strlen(param->name) : name_width;
    printf("%s: a fragment shader%s\n", CLI_PRINTABLE(path),
           pxf_chain_uses(chain) & PXF_USES_PREVIOUS ? " with buffers that outlive a frame" : "");
    for (int32_t i = first; (param = pxf_chain_param(chain, 0, i)); i++)
        print_param(param, name_width);
}

static void print_json(const char *path, const pxf_chain *chain, int32_t first)
{
    cli_json json = {0};
    cli_json_open(&json, NULL, '{');
    cli_json_string(&json, "file", path);
    cli_json_string(&json, "kind", "shader");
    cli_json_bool(&json, "remembers", pxf_chain_uses(chain) & PXF_USES_PREVIOUS);
    cli_json_open(&json, "parameters", '[');
    for (int32_t i = first; pxf_chain_param(chain, 0, i); i++)
        cli_json_param(&json, pxf_chain_param(chain, 0, i));
    cli_json_close(&json, ']');
    cli_json_close(&json, '}');
}

int cli_info_shader(const cli_args *args, const char *path)
{
    pxf_error error;
    pxf_device *device = NULL;
    pxf_chain *chain = NULL;
    pxf_device_options options = cli_device_options(args);
    char *step = step_for(path);
    int32_t first = 0;
    while (pxf_filter_param(pxf_filter_find("shader"), first))
        first++;
    const int status = pxf_device_open(args->device, &options, &device, &error) == PXF_OK &&
                               pxf_chain_create(device, step, NULL, &chain, &error) == PXF_OK
                           ? CLI_DONE
                           : cli_error(&error);
    if (status == CLI_DONE)
        (args->json ? print_json : print_text)(path, chain, first);
    pxf_chain_destroy(chain);
    pxf_device_close(device);
    free(step);
    return status;
}
