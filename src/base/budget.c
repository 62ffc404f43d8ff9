#include "base/budget.h"

#include "base/advice.h"
#include "base/system.h"

#include <math.h>
#include <stdatomic.h>

uint64_t pxf_budget_default(void)
{
    uint64_t memory = pxf_physical_memory();
    return memory ? memory / 4 * 3 : UINT64_MAX;
}

static uint64_t room_beside(const pxf_budget *budget, uint64_t held)
{
    uint64_t limit = PXF_MIN(budget->limit, PTRDIFF_MAX);
    return held < limit ? limit - held : 0;
}

static pxf_status check_beside(const pxf_budget *budget, uint64_t held, uint64_t bytes,
                               const char *what, pxf_error *error)
{
    if (bytes <= room_beside(budget, held))
        return PXF_OK;
    double total = ((double)bytes + (double)held) / 0x1p20;
    return pxf_fail(error, PXF_ERROR_LIMIT,
                    "%s brings the total to %.1f MiB, over the memory limit of %.1f MiB%s", what,
                    ceil(total * 10) / 10, floor((double)budget->limit / 0x1p20 * 10) / 10,
                    PXF_ADVICE(budget->option_names, " ({max_memory})"));
}

uint64_t pxf_budget_left(const pxf_budget *budget)
{
    return room_beside(budget, budget->held);
}

pxf_status pxf_budget_check(const pxf_budget *budget, uint64_t bytes, const char *what,
                            pxf_error *error)
{
    return check_beside(budget, budget->held, bytes, what, error);
}

pxf_status pxf_budget_take(pxf_budget *budget, uint64_t bytes, const char *what, pxf_error *error)
{
    /* The check holds only if no other thread has taken anything since. */
    uint64_t held = budget->held;
    do
        PXF_TRY(check_beside(budget, held, bytes, what, error));
    while (!atomic_compare_exchange_weak(&budget->held, &held, held + bytes));
    return PXF_OK;
}
