/* Notices for values that were written as codes, such as 128, where samples from 0 to 1 are meant.
 */
#ifndef PXF_CHAIN_CODES_H
#define PXF_CHAIN_CODES_H

#include "filters/filter.h"

/* Whether a value would be such a mistake if the step's input lay within 0..1. */
bool pxf_step_may_have_codes(const pxf_lowering *lowering);

/* Gives the notices for those that are too large even for what earlier steps can make. It proves
 * facts, so the graph must serve nothing else. */
void pxf_step_mention_codes(const pxf_lowering *lowering);

#endif
