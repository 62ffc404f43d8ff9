/* What the two halves of the filter `kernel` share: its parameters, and its lowering. */
#ifndef PXF_FILTERS_KERNEL_H
#define PXF_FILTERS_KERNEL_H

#include "filters/filter.h"
#include "kernels/binding.h"

enum {
    KERNEL_FILE,
    KERNEL_ENTRY,
    KERNEL_SIZE,
    KERNEL_LAYOUT,
    KERNEL_OUT_LAYOUT,
    KERNEL_GRID,
    KERNEL_GROUP,
    KERNEL_DEFINE,
    KERNEL_INCLUDE,
    KERNEL_FLIP_Y,
    KERNEL_ALPHA,
    KERNEL_SAMPLER,
    KERNEL_REPEAT,
    KERNEL_INPUT,
    KERNEL_OUTPUT,
};

typedef struct pxf_kernel_step {
    pxf_source source;
    pxf_entry entry;
    int32_t group[3]; /* what the entry was opened with */
    int32_t *params;  /* for each variable; 0 if it has none */
    pxf_roles fixed;  /* by the options */
} pxf_kernel_step;

/* What the chain gives a variable, or NULL. */
const pxf_setting *pxf_kernel_step_given(const pxf_step *step, int32_t variable);

/* A list of sizes, filled up with ones; zeros if it is not given. */
void pxf_kernel_step_axes(const pxf_step *step, int32_t param, int32_t axes[3]);

pxf_status pxf_kernel_step_lower(const pxf_lowering *lowering, pxf_error *error);

static inline bool pxf_kernel_setting_is_image(const pxf_variable *variable,
                                               const pxf_setting *value)
{
    return pxf_variable_holds_pixels(variable) && pxf_setting_is_picture(value);
}

#endif
