#include "base/budget.h"

#include "base/advice.h"
#include "base/system.h"

#include <math.h>

uint64_t pxf_budget_default(void)
{
    uint64_t memory = pxf_physical_memory();
    return memory ? memory / 4 * 3 : UINT64_MAX;
}

uint64_t pxf_budget_left(const pxf_budget *budget)
{
    uint64_t limit = PXF_MIN(budget->limit, PTRDIFF_MAX), held = budget->held;
    return held < limit ? limit - held : 0;
}

pxf_status pxf_budget_check(const pxf_budget *budget, uint64_t bytes, const char *what,
                            pxf_error *error)
{
    if (bytes <= pxf_budget_left(budget))
        return PXF_OK;
    double total = ((double)bytes + (double)budget->held) / 0x1p20;
    return pxf_fail(error, PXF_ERROR_LIMIT,
                    "%s brings the total to %.1f MiB, over the memory limit of %.1f MiB%s", what,
                    ceil(total * 10) / 10, floor((double)budget->limit / 0x1p20 * 10) / 10,
                    PXF_ADVICE(budget->option_names, " ({max_memory})"));
}

pxf_status pxf_budget_take(pxf_budget *budget, uint64_t bytes, const char *what, pxf_error *error)
{
    PXF_TRY(pxf_budget_check(budget, bytes, what, error));
    budget->held += bytes;
    return PXF_OK;
}
