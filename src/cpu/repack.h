/* Turns and warps read their source where it lies, in any order, and so need packed rows. A strided
 * input that one of them reads is therefore copied once, before the pass. */
#ifndef PXF_CPU_REPACK_H
#define PXF_CPU_REPACK_H

#include "cpu/network/node.h"

bool pxf_needs_repacking(const pxf_network *network, const pxf_pass *pass, const pxf_view *slots);

/* The views to make `rect` from instead, in one block with the copies, to be freed. NULL if memory
 * runs out. */
pxf_view *pxf_repack(const pxf_network *network, const pxf_pass *pass, const pxf_view *slots,
                     pxf_rect rect);

#endif
