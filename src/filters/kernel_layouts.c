/* The layouts of a program's pointers to lone samples, where the chain gives none. */
#include "filters/kernel_pass.h"
#include "kernels/element.h"
#include "kernels/probe.h"

static int32_t variable_for(const pxf_kernel_entry *entry, int32_t object)
{
    for (int32_t i = 0; i < entry->compiled.variable_count; i++)
        if (entry->uses[i].object == object)
            return i;
    return -1;
}

static int32_t last_writer(const pxf_kernel_step *kernel, int32_t object)
{
    for (int32_t call = kernel->call_count - 1; call > 0; call--) {
        const pxf_kernel_entry *entry = &kernel->entries[kernel->calls[call]];
        const int32_t index = variable_for(entry, object);
        if (index >= 0 && entry->uses[index].written)
            return kernel->calls[call];
    }
    return kernel->calls[0];
}

/* Tries the entry that writes the result. Sets `saw_input` if that entry has the input too. */
static pxf_status probe(const pxf_kernel_pass *pass, pxf_probe *found, bool *saw_input,
                        pxf_error *error)
{
    const pxf_kernel_step *kernel = pass->step->state;
    const int32_t index = last_writer(kernel, pass->roles.output);
    pxf_kernel_entry *entry = &kernel->entries[index];
    const pxf_launch launch = pxf_kernel_pass_launch(pass, index);
    for (int32_t i = 0; i < entry->compiled.variable_count; i++) {
        const pxf_kernel_binding *binding = &pass->bindings[entry->uses[i].object];
        pass->arguments[i] = binding->argument;
        pass->arguments[i].bytes_in_use = binding->size.bytes_in_use;
    }
    const pxf_roles roles = {variable_for(entry, pass->roles.input),
                             variable_for(entry, pass->roles.output)};
    *saw_input = roles.input >= 0;
    PXF_TRY(pxf_probe_layouts(&entry->compiled, &launch, roles, found, error));
    if (found->notice)
        pxf_step_notify(pass->step, KERNEL_LAYOUT, PXF_NOTICE_RESULT, "%s", found->notice);
    return PXF_OK;
}

static bool holds_lone_samples(const pxf_kernel_pass *pass, int32_t object)
{
    const pxf_kernel_step *kernel = pass->step->state;
    const pxf_variable *variable = pxf_kernel_variable_of(kernel, object);
    return pxf_language_has_arguments(kernel->source.language) &&
           variable->info.kind == PXF_VARIABLE_BUFFER && pxf_element_count(variable) == 1 &&
           pxf_element_bytes(variable) <
               pxf_plane_row_bytes(&pass->bindings[object].argument.shape, 0, 1);
}

pxf_status pxf_kernel_pass_find_layouts(const pxf_kernel_pass *pass, pxf_layout *input,
                                        pxf_layout *output, pxf_error *error)
{
    const pxf_kernel_step *kernel = pass->step->state;
    const pxf_roles roles = pass->roles;
    pxf_probe found = {pass->launch.input.layout, pass->launch.output.layout, NULL};
    bool saw_input = false;
    if (roles.output >= 0)
        PXF_TRY(probe(pass, &found, &saw_input, error));
    *input = found.input;
    *output = found.output;
    if (roles.input < 0 || saw_input || !holds_lone_samples(pass, roles.input))
        return PXF_OK;
    if (roles.output >= 0 && holds_lone_samples(pass, roles.output))
        *input = found.output;
    pxf_step_notify(pass->step, KERNEL_LAYOUT, PXF_NOTICE_RESULT,
                    "%s: %s is taken to hold %s pixels. If it holds others, give layout=",
                    pxf_kernel_label(kernel), kernel->objects[roles.input].name,
                    pxf_layout_name(*input));
    return PXF_OK;
}
