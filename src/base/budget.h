/* One limit on memory, which the parts of a job draw on from any thread. */
#ifndef PXF_BASE_BUDGET_H
#define PXF_BASE_BUDGET_H

#include "base/error.h"

typedef struct pxf_budget {
    uint64_t limit;
    _Atomic uint64_t held;               /* until the job ends */
    const pxf_option_name *option_names; /* NULL if no option sets the limit */
} pxf_budget;

/* What holds where no limit is given. */
uint64_t pxf_budget_default(void);

uint64_t pxf_budget_left(const pxf_budget *budget);

/* Refuses more than is left. `what` is the subject of the message. */
pxf_status pxf_budget_check(const pxf_budget *budget, uint64_t bytes, const char *what,
                            pxf_error *error);

/* The same, and counts the bytes as held. */
pxf_status pxf_budget_take(pxf_budget *budget, uint64_t bytes, const char *what, pxf_error *error);

#endif
