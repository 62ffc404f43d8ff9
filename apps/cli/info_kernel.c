/* `info` for a kernel file: its entries, and what a chain would bind to each name. */
#include "cli.h"
#include "json.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *access_of(const pxf_variable_info *variable)
{
    return variable->written ? (variable->read ? "read and written" : "written") : "read";
}

static void print_text(const pxf_kernel *kernel)
{
    const pxf_kernel_info *info = pxf_kernel_describe(kernel);
    const pxf_variable_info *variable;
    if (info->group[0])
        printf("\n%s, in groups of %dx%dx%d\n", info->name, info->group[0], info->group[1],
               info->group[2]);
    else
        printf("\n%s, in groups of any size\n", info->name);
    int name_width = 0, type_width = 0;
    for (int32_t i = 0; (variable = pxf_kernel_variable(kernel, i)); i++) {
        int name = (int)strlen(variable->name), type = (int)strlen(variable->type);
        name_width = name > name_width ? name : name_width;
        type_width = type > type_width ? type : type_width;
    }
    for (int32_t i = 0; (variable = pxf_kernel_variable(kernel, i)); i++) {
        printf("  %-*s  %-*s  %s", name_width, variable->name, type_width, variable->type,
               variable->binding);
        if (variable->slider_min < variable->slider_max)
            printf(" (%g to %g)", variable->slider_min, variable->slider_max);
        putchar('\n');
    }
}

static void print_variable(cli_json *json, const pxf_variable_info *variable)
{
    static const char *const kinds[] = {"value", "image", "buffer", "sampler", "local", "volume"};
    cli_json_open(json, NULL, '{');
    cli_json_string(json, "name", variable->name);
    cli_json_string(json, "kind", kinds[variable->kind]);
    cli_json_string(json, "type", variable->type);
    cli_json_string(json, "access", access_of(variable));
    cli_json_string(json, "binding", variable->binding);
    if (variable->slider_min < variable->slider_max) {
        cli_json_number(json, "slider_min", variable->slider_min);
        cli_json_number(json, "slider_max", variable->slider_max);
    }
    cli_json_close(json, '}');
}

static void print_json(cli_json *json, const pxf_kernel *kernel)
{
    const pxf_kernel_info *info = pxf_kernel_describe(kernel);
    cli_json_open(json, NULL, '{');
    cli_json_string(json, "name", info->name);
    cli_json_open(json, "group", '[');
    for (int32_t axis = 0; info->group[0] && axis < 3; axis++)
        cli_json_number(json, NULL, info->group[axis]);
    cli_json_close(json, ']');
    cli_json_open(json, "values", '[');
    for (int32_t i = 0; pxf_kernel_variable(kernel, i); i++)
        print_variable(json, pxf_kernel_variable(kernel, i));
    cli_json_close(json, ']');
    cli_json_close(json, '}');
}

static void print_all(const cli_args *args, const char *path, pxf_kernel *const *kernels,
                      size_t count)
{
    const pxf_kernel_info *first = pxf_kernel_describe(kernels[0]);
    if (!args->json) {
        printf("%s: %s, on %s (%s)\n", CLI_PRINTABLE(path), first->language, first->device->id,
               first->device->name);
        for (size_t i = 0; i < count; i++)
            print_text(kernels[i]);
        if (count > 1)
            printf("\nEach is shown as it runs alone. In entry=[%s, %s%s], what has one name is "
                   "shared.\n",
                   first->name, pxf_kernel_describe(kernels[1])->name, count > 2 ? ", ..." : "");
        return;
    }
    cli_json json = {0};
    cli_json_open(&json, NULL, '{');
    cli_json_string(&json, "file", path);
    cli_json_string(&json, "kind", "kernel");
    cli_json_string(&json, "language", first->language);
    cli_json_string(&json, "device", first->device->id);
    cli_json_open(&json, "entries", '[');
    for (size_t i = 0; i < count; i++)
        print_json(&json, kernels[i]);
    cli_json_close(&json, ']');
    cli_json_close(&json, '}');
}

/* A kernel that does not compile is reported, and the others are still described. */
static int describe_file(const cli_args *args, const char *path, pxf_kernel_file *file)
{
    pxf_error error;
    pxf_kernel **kernels = NULL;
    size_t count = 0;
    int status = CLI_DONE;
    for (int32_t i = 0; pxf_kernel_file_entry(file, i); i++) {
        kernels = cli_grow(kernels, count, sizeof(pxf_kernel *));
        if (pxf_kernel_find(file, pxf_kernel_file_entry(file, i), &kernels[count], &error) ==
            PXF_OK)
            count++;
        else
            status = cli_error(&error);
    }
    if (count > 0)
        print_all(args, path, kernels, count);
    free(kernels);
    return status;
}

int cli_info_kernel(const cli_args *args, const char *path)
{
    pxf_error error;
    pxf_device *device = NULL;
    pxf_kernel_file *file = NULL;
    pxf_device_options options = cli_device_options(args);
    int status = pxf_device_open(args->device, &options, &device, &error) == PXF_OK &&
                         pxf_kernel_file_open(device, path, NULL, &file, &error) == PXF_OK
                     ? describe_file(args, path, file)
                     : cli_error(&error);
    pxf_kernel_file_close(file);
    pxf_device_close(device);
    return status;
}
