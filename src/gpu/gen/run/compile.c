/* Compiles a variant's kernels, with no more items in a group than the compiler allows. */
#include "gpu/gen/run/variant.h"

#include <assert.h>
#include <string.h>

static pxf_status compile(const pxf_gpu_variant *variant, const pxf_kernel_set *set,
                          pxf_kernel_role role, bool batched, pxf_compiled_kernel *compiled,
                          pxf_error *error)
{
    pxf_text source = {0};
    pxf_kernel_set_source(set, role, batched, &source);
    compiled->items = set->kernels[role].outline.items;
    pxf_status status = source.failed ? pxf_fail_memory(error, "a kernel's source")
                                      : pxf_queue_compile(variant->queue, source.data,
                                                          variant->schedule->pass->steps,
                                                          &compiled->program, error);
    pxf_text_free(&source);
    return status;
}

/* A group makes the same rectangle, and each item takes more of its blocks. So the records that are
 * waiting stay right. */
static pxf_status compile_smaller(const pxf_gpu_variant *variant, pxf_kernel_role role,
                                  bool batched, int32_t most, pxf_compiled_kernel *compiled,
                                  pxf_error *error)
{
    pxf_schedule schedule = *variant->schedule;
    assert(schedule.rounds == 1);
    schedule.target.group_items = most < PXF_SIMD_WIDTH ? most : most & -PXF_SIMD_WIDTH;
    schedule.items = PXF_MIN(schedule.items, schedule.target.group_items);
    pxf_kernel_set set;
    pxf_status status = pxf_kernel_set_generate(&set, &schedule, variant->set.access, error);
    if (status == PXF_OK) {
        assert(strcmp(pxf_text_string(&set.layout.members),
                      pxf_text_string(&variant->set.layout.members)) == 0);
        status = compile(variant, &set, role, batched, compiled, error);
    }
    pxf_kernel_set_free(&set);
    return status;
}

pxf_status pxf_variant_compile(pxf_gpu_variant *variant, pxf_kernel_role role, bool batched,
                               pxf_error *error)
{
    pxf_compiled_kernel *compiled = &variant->compiled[role][batched];
    if (compiled->program || !variant->set.kernels[role].exists)
        return PXF_OK;
    PXF_TRY(compile(variant, &variant->set, role, batched, compiled, error));
    /* A kernel that takes many registers leaves room for fewer items than the device allows. */
    for (int32_t most;
         (most = pxf_program_group_items(variant->queue, compiled->program)) < compiled->items;) {
        pxf_program_release(compiled->program);
        compiled->program = NULL;
        PXF_TRY(compile_smaller(variant, role, batched, most, compiled, error));
    }
    return PXF_OK;
}
