/* Makes the library's allocations fail. The linker routes them here; drivers keep their own. */
#ifndef SUITE_ALLOCATOR_H
#define SUITE_ALLOCATOR_H

#include <stdbool.h>

typedef struct allocator_report {
    long attempts;
    long leaked;
} allocator_report;

/* Attempt number `failing`, from 1, fails; if `for_good`, so do all after it. 0: none does. */
void allocator_watch(long failing, bool for_good);
allocator_report allocator_stop(void);

#endif
