/* A pass of a chain that branches, in the chain's own names. */
#ifndef PXF_ENGINE_PLAN_TEXT_H
#define PXF_ENGINE_PLAN_TEXT_H

#include "engine/chain.h"

/* As statements without their values: "$glow = threshold | blur; blend". */
void pxf_chain_write_steps(const pxf_chain *chain, const pxf_pass *pass, pxf_text *text);

/* One line for each stage, with what it reads. */
void pxf_chain_write_stages(const pxf_chain *chain, const pxf_plan *plan, int32_t pass,
                            pxf_text *text);

#endif
