#include "gpu/gen/emit/emit.h"

#include <stdlib.h>
#include <string.h>

static bool emit_helper(pxf_generator *gen, pxf_kernel_role role)
{
    /* A helper reads little, so it has no use for pointers. */
    gen->schedule.target.pointers = false;
    gen->schedule.shared_tables = 0;
    for (int32_t stage = 0; stage < gen->schedule.pass->stage_count; stage++) {
        const pxf_emit_ops *ops = pxf_emit_ops_of(gen, stage);
        if (ops->helpers[role])
            return ops->helpers[role](gen, stage);
    }
    return false;
}

static int32_t buffer_count(const pxf_generator *gen, pxf_kernel_role role)
{
    if (role == PXF_KERNEL_MAIN)
        return gen->layout->buffer_count;
    return PXF_FIRST_INPUT + (role == PXF_KERNEL_SUMMARY);
}

/* Takes the generator's text over. False if memory ran out. */
static bool generate(pxf_generator *gen, pxf_kernel_role role, pxf_kernel_text *kernel)
{
    const pxf_schedule *schedule = &gen->schedule;
    kernel->exists = role == PXF_KERNEL_MAIN || emit_helper(gen, role);
    if (role == PXF_KERNEL_MAIN)
        pxf_emit_main(gen);
    kernel->launches = PXF_MAX(gen->iterations, 1);
    kernel->target = schedule->target;
    kernel->reads_record_late = schedule->reads_record_late && schedule->target.ptx;
    kernel->outline =
        (pxf_outline){.items = schedule->items,
                      .registers = schedule->registers,
                      .buffer_count = buffer_count(gen, role),
                      .table_copies = schedule->shared_tables ? schedule->table_copies : 0,
                      .pairs = gen->pairs,
                      .matrices = gen->matrices,
                      .f16 = gen->f16,
                      .bf16 = gen->bf16,
                      .wide_reals = gen->wide_reals,
                      .addressed = gen->access & PXF_ACCESS_ADDRESSED};
    memcpy(kernel->outline.vector_widths, gen->vectors, sizeof gen->vectors);
    kernel->shared = gen->shared;
    pxf_code_print(&gen->code, &kernel->body);
    pxf_code_free(&gen->code);
    return !kernel->shared.failed && !kernel->body.failed;
}

pxf_status pxf_kernel_set_generate(pxf_kernel_set *set, const pxf_schedule *schedule,
                                   pxf_addressing access, pxf_error *error)
{
    *set = (pxf_kernel_set){.access = access,
                            .layout = {.slots = {pxf_pass_sink(schedule->pass)->slot},
                                       .buffer_count = PXF_FIRST_INPUT}};
    pxf_generator *gen = malloc(sizeof *gen);
    bool complete = gen;
    for (pxf_kernel_role role = PXF_KERNEL_WEIGHTS; complete && role < PXF_KERNEL_ROLES; role++) {
        *gen = (pxf_generator){.schedule = *schedule, .access = access, .layout = &set->layout};
        complete = generate(gen, role, &set->kernels[role]);
    }
    free(gen);
    if (!complete || set->layout.members.failed || set->layout.data.failed)
        return pxf_fail_memory(error, "a kernel's source");
    if (set->layout.overflowed)
        return pxf_fail(error, PXF_ERROR_LIMIT, "the pass \"%s\" has too many inputs for a kernel",
                        schedule->pass->steps);
    return PXF_OK;
}

void pxf_kernel_set_free(pxf_kernel_set *set)
{
    pxf_text_free(&set->layout.members);
    pxf_text_free(&set->layout.data);
    for (size_t i = 0; i < PXF_COUNT(set->kernels); i++) {
        pxf_text_free(&set->kernels[i].shared);
        pxf_text_free(&set->kernels[i].body);
    }
}
