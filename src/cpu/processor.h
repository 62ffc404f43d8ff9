/* What depends on the kind of processor, outside the row functions. */
#ifndef PXF_CPU_PROCESSOR_H
#define PXF_CPU_PROCESSOR_H

#include "cpu/cpu.h"
#include "cpu/rows/rows.h"

struct pxf_cpu {
    pxf_rows rows;
    pxf_level level;
};

/* Rounds to nearest with no traps, whatever the caller has set, and takes denormals as zero: the
 * lanes past a row's end hold anything, and on some processors a denormal is very slow. */
uint64_t pxf_float_mode_enter(void);
void pxf_float_mode_leave(uint64_t mode);

/* Makes what this thread has streamed visible to the others. */
void pxf_streams_finish(void);

#endif
