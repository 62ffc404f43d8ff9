#include "cpu/prepared.h"

#include "cpu/network/source.h"
#include "cpu/primitives/primitives.h"
#include "cpu/processor.h"

#include <stdlib.h>

static uint64_t value_version_of(const pxf_pass *pass)
{
    return pass->value_version + (pass->opaque ? pass->opaque->value_version : 0);
}

static pxf_status lower(pxf_cpu_pass *prepared, const pxf_view *slots, pxf_clock clock,
                        pxf_error *error)
{
    const pxf_pass *pass = prepared->pass;
    const pxf_stage *sink = pxf_pass_sink(pass);
    pxf_arena_reset(&prepared->arena);
    prepared->network = (pxf_network){0};
    prepared->tiling = (pxf_tiling){0};
    prepared->workers.count = 0;
    /* Tables and weights must not depend on the caller's rounding mode either. */
    const uint64_t mode = pxf_float_mode_enter();
    prepared->is_lowered = pxf_build_pass(prepared->rows, pass, prepared->is_shortcut, slots, clock,
                                          &prepared->arena, &prepared->network);
    pxf_float_mode_leave(mode);
    if (!prepared->is_lowered)
        return pxf_fail_memory(error, "a pass");
    prepared->costs = pxf_network_costs(&prepared->network, sink->input_width, sink->input_height,
                                        prepared->rows->cache_bytes);
    prepared->size_version = pass->size_version;
    prepared->value_version = value_version_of(pass);
    return PXF_OK;
}

pxf_status pxf_cpu_follow_binding(pxf_cpu_pass *prepared, const pxf_view *slots, pxf_clock clock,
                                  pxf_error *error)
{
    uint64_t transposed = 0;
    for (int32_t i = 0; i < prepared->pass->input_count; i++)
        transposed |= (uint64_t)pxf_view_is_transposed(&slots[prepared->pass->input_slots[i]])
                      << i % 64;
    const bool is_current = prepared->is_lowered && prepared->transposed == transposed &&
                            !prepared->varies_by_run &&
                            prepared->size_version == prepared->pass->size_version &&
                            prepared->value_version == value_version_of(prepared->pass);
    prepared->transposed = transposed;
    return is_current ? PXF_OK : lower(prepared, slots, clock, error);
}

pxf_status pxf_cpu_prepare(const pxf_cpu *cpu, pxf_pool *pool, const pxf_pass *pass,
                           pxf_cpu_pass **prepared, pxf_error *error)
{
    *prepared = NULL;
    const pxf_stage *sink = pxf_pass_sink(pass);
    if (!pxf_cpu_primitive_of(sink))
        return pxf_fail(error, PXF_ERROR_DEVICE, "%s needs a GPU device", sink->step);
    pxf_cpu_pass *made = malloc((pass->opaque ? 2 : 1) * sizeof *made);
    if (!made)
        return pxf_fail_memory(error, "a pass");
    *made = (pxf_cpu_pass){.rows = &cpu->rows,
                           .pool = pool,
                           .pass = pass,
                           .row_limit = UINT64_MAX,
                           .varies_by_run = pxf_pass_varies_by_run(pass)};
    if (pass->opaque) {
        made[1] = *made;
        made[1].is_shortcut = true;
        made->shortcut = &made[1];
    }
    *prepared = made;
    return PXF_OK;
}

void pxf_cpu_release(pxf_cpu_pass *prepared)
{
    for (pxf_cpu_pass *one = prepared; one; one = one->shortcut) {
        pxf_arena_free(&one->arena);
        pxf_workers_free(&one->workers);
        free(one->scratch);
    }
    free(prepared);
}
