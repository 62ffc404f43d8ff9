/* A kernel's arguments. A driver need not describe those of a binary, so the description is made
 * once, from source, and cached with the program. */
#include "kernels/opencl/opencl_kernel.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_BYTES = 256 };

static const char *space_of(const pxf_cl *cl, cl_kernel kernel, cl_uint index, const char *type)
{
    cl_kernel_arg_address_qualifier address = 0;
    cl_kernel_arg_access_qualifier access = 0;
    cl_kernel_arg_type_qualifier qualifiers = 0;
    cl->GetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof address, &address,
                         NULL);
    cl->GetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof access, &access,
                         NULL);
    cl->GetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers,
                         &qualifiers, NULL);
    if (strchr(type, '*'))
        return address == CL_KERNEL_ARG_ADDRESS_LOCAL      ? "local"
               : address == CL_KERNEL_ARG_ADDRESS_CONSTANT ? "constant"
               : qualifiers & CL_KERNEL_ARG_TYPE_CONST     ? "const"
                                                           : "global";
    if (!strstr(type, "image"))
        return "value";
    return access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY   ? "write"
           : access == CL_KERNEL_ARG_ACCESS_READ_WRITE ? "both"
                                                       : "read";
}

static cl_int reflect_kernel(const pxf_cl *cl, pxf_gpu_program *program, const char *kernel_name)
{
    cl_int code;
    cl_uint count = 0;
    cl_kernel kernel = cl->CreateKernel(program->handle.pointer, kernel_name, &code);
    if (code != CL_SUCCESS)
        return code;
    pxf_text_printf(&program->interface, "kernel\t%s\n", kernel_name);
    code = cl->GetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    for (cl_uint i = 0; i < count && code == CL_SUCCESS; i++) {
        char type[NAME_BYTES] = "", name[NAME_BYTES] = "";
        code = cl->GetKernelArgInfo(kernel, i, CL_KERNEL_ARG_TYPE_NAME, sizeof type, type, NULL);
        cl->GetKernelArgInfo(kernel, i, CL_KERNEL_ARG_NAME, sizeof name, name, NULL);
        pxf_text_printf(&program->interface, "%s\t%s\t%s\n", space_of(cl, kernel, i, type), type,
                        name[0] ? name : "_");
    }
    cl->ReleaseKernel(kernel);
    return code;
}

pxf_status pxf_cl_reflect(pxf_queue *queue, pxf_gpu_program *program, pxf_error *error)
{
    const pxf_cl *cl = pxf_cl_of(queue);
    size_t size = 0;
    cl->GetProgramInfo(program->handle.pointer, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size);
    char *names = calloc(size + 1, 1), *rest;
    if (!names)
        return pxf_fail_memory(error, "the names of kernels");
    cl_int code = size > 1 ? cl->GetProgramInfo(program->handle.pointer, CL_PROGRAM_KERNEL_NAMES,
                                                size, names, NULL)
                           : CL_SUCCESS;
    for (char *name = strtok_r(names, ";", &rest); name && code == CL_SUCCESS;
         name = strtok_r(NULL, ";", &rest))
        code = reflect_kernel(cl, program, name);
    free(names);
    return pxf_cl_check(code, "describe a kernel's arguments", error);
}

#define RENAMED "_cl_"

const char *pxf_cl_plain_name(const pxf_entry *entry, const char *name)
{
    const bool renamed = strncmp(name, RENAMED, strlen(RENAMED)) == 0 &&
                         !pxf_token_find(entry->source->tokens, name);
    return renamed ? name + strlen(RENAMED) : name;
}

static const char *find_symbol(pxf_entry *entry, const char *prefix, const char *name, int length)
{
    const char *line = pxf_arena_printf(&entry->arena, "kernel\t%s%.*s\n", prefix, length, name);
    const char *found = strstr(pxf_text_string(&entry->program->interface), line);
    return found ? found + strlen(line) : NULL;
}

/* The lines after a kernel's own, or NULL. */
static const char *find_kernel(pxf_entry *entry, const char *name, int length)
{
    const char *found = find_symbol(entry, "", name, length);
    return found ? found : find_symbol(entry, RENAMED, name, length);
}

const char *pxf_cl_symbol(pxf_entry *entry)
{
    const char *name = entry->info.name;
    return find_symbol(entry, "", name, (int)strlen(name))
               ? name
               : pxf_arena_printf(&entry->arena, RENAMED "%s", name);
}

void pxf_cl_read_names(pxf_entry *entry)
{
    /* In the source's order, which a driver need not keep; then any that macros make. */
    for (const pxf_token *t = entry->source->tokens; t->length; t++)
        if (t->global && pxf_token_is(t + 1, "(") && find_kernel(entry, t->text, t->length))
            pxf_entry_add_name(entry, t->text, (size_t)t->length);
    for (const char *at = pxf_text_string(&entry->program->interface);
         (at = strstr(at, "kernel\t"));) {
        at += strlen("kernel\t");
        const char *name = pxf_cl_plain_name(
            entry, pxf_arena_printf(&entry->arena, "%.*s", (int)strcspn(at, "\n"), at));
        pxf_entry_add_name(entry, name, strlen(name));
    }
}

/* Whether the code gives an image to the functions for integers. */
static bool takes_integers(const pxf_token *tokens, const char *name, bool written)
{
    const char *family = written ? "write_image" : "read_image";
    bool any_integer = false, any_real = false;
    for (const pxf_token *t = tokens; t->length; t++) {
        if (!pxf_token_starts(t, family) || !pxf_token_is(t + 1, "("))
            continue;
        bool integer = pxf_token_end(t)[-1] == 'i';
        if (pxf_token_is(t + 2, name))
            return integer;
        any_integer |= integer;
        any_real |= !integer;
    }
    return any_integer && !any_real;
}

static void describe_image(const pxf_entry *entry, pxf_variable *variable, const char *space)
{
    variable->info.kind = PXF_VARIABLE_IMAGE;
    variable->info.read = strcmp(space, "write") != 0;
    variable->info.written = strcmp(space, "read") != 0;
    variable->integer = takes_integers(entry->tokens, variable->info.name, variable->info.written);
    variable->texel = (pxf_image){.type = variable->integer ? PXF_U8 : PXF_F32, .layout = PXF_RGBA};
    variable->info.type = variable->integer ? "image of integers" : "image";
}

static bool is_declared_as(const pxf_token *all, const pxf_token *name, const char *type)
{
    for (const pxf_token *t = all; (t = pxf_token_find(t, type)); t++)
        if (pxf_token_equal(t + 1, name))
            return true;
    return false;
}

/* Whether every call that is given the sampler has a 3-D image before it. */
static bool samples_only_volumes(const pxf_token *all, const char *name)
{
    bool any = false;
    for (const pxf_token *t = all; (t = pxf_token_find(t, name)); t++) {
        if (t->depth == 0)
            continue;
        if (!pxf_token_is(t - 1, ",") || !is_declared_as(all, t - 2, "image3d_t"))
            return false;
        any = true;
    }
    return any;
}

static void describe_sampler(const pxf_entry *entry, pxf_variable *variable)
{
    const bool smooth = samples_only_volumes(entry->tokens, variable->info.name);
    variable->info.kind = PXF_VARIABLE_SAMPLER;
    variable->info.binding =
        smooth ? "linear, clamp to edge, normalised" : "nearest, clamp to edge, unnormalised";
    if (smooth)
        variable->samplings[0] = (pxf_sampling){.filter = PXF_FILTER_LINEAR, .normalized = true};
}

static const pxf_token *last_word(const pxf_token *t)
{
    while (pxf_token_is_word(t + 1))
        t++;
    return t;
}

static pxf_status add_data(pxf_entry *entry, pxf_variable variable, const char *space,
                           const pxf_token *type, pxf_error *error)
{
    const pxf_types types = pxf_entry_types(entry);
    pxf_struct record;
    variable.numbers = pxf_types_numbers(&types, type);
    bool is_struct = !variable.numbers.bytes && pxf_types_struct(&types, type, &record);
    pxf_passing passing = strcmp(space, "value") == 0      ? PXF_PASS_VALUE
                          : strcmp(space, "global") == 0   ? PXF_PASS_POINTER
                          : strcmp(space, "constant") == 0 ? PXF_PASS_TABLE
                                                           : PXF_PASS_CONST_POINTER;
    return pxf_entry_add_argument(entry, variable, passing, is_struct ? &record : NULL, error);
}

static pxf_status add_argument(pxf_entry *entry, const char *line, int32_t place, pxf_error *error)
{
    char space[16] = "", type[NAME_BYTES] = "", name[NAME_BYTES] = "";
    const pxf_token *words = sscanf(line, "%15[^\t]\t%255[^\t]\t%255[^\n]", space, type, name) == 3
                                 ? pxf_scan(&entry->arena, type)
                                 : NULL;
    if (!words)
        return pxf_fail(error, PXF_ERROR_DEVICE, "%s: OpenCL does not describe argument %d",
                        entry->label, place);
    const char *symbol = pxf_arena_printf(&entry->arena, "%s", name);
    const char *plain = pxf_cl_plain_name(entry, symbol);
    pxf_variable variable = {.info.name = plain,
                             .full_name = plain == symbol ? NULL : symbol,
                             .info.type = pxf_arena_printf(&entry->arena, "%s", type),
                             .place = place};
    if (strstr(type, "image2d_t")) {
        describe_image(entry, &variable, space);
    } else if (strstr(type, "image3d_t") && strcmp(space, "read") == 0 &&
               !takes_integers(entry->tokens, plain, false)) {
        variable.info =
            (pxf_variable_info){variable.info.name, "3-D image", PXF_VARIABLE_VOLUME, .read = true};
    } else if (strstr(type, "sampler_t")) {
        describe_sampler(entry, &variable);
    } else if (strcmp(space, "local") == 0) {
        variable.info.kind = PXF_VARIABLE_LOCAL;
        variable.info.binding = "16 KB of local memory";
    } else if (strstr("read write both", space)) {
        return pxf_fail(error, PXF_ERROR_KERNEL,
                        "%s: %s is an %s, and only image2d_t, and an image3d_t that read_imagef "
                        "reads, can be bound",
                        entry->label, name, type);
    } else {
        return add_data(entry, variable, space, last_word(words), error);
    }
    pxf_entry_add_variable(entry, &variable);
    return PXF_OK;
}

pxf_status pxf_cl_read_arguments(pxf_entry *entry, pxf_error *error)
{
    const char *line = find_kernel(entry, entry->info.name, (int)strlen(entry->info.name));
    for (int32_t place = 0; line && *line && strncmp(line, "kernel\t", strlen("kernel\t")) != 0;
         place++, line = strchr(line, '\n') + 1)
        PXF_TRY(add_argument(entry, line, place, error));
    return PXF_OK;
}
