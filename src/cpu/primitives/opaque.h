/* A pass with an `opaque` twin takes from that each pixel which depends on opaque ones alone. The
 * two may differ by a code, so the choice must be made for each pixel, or it would depend on the
 * tiles. */
#ifndef PXF_CPU_PRIMITIVES_OPAQUE_H
#define PXF_CPU_PRIMITIVES_OPAQUE_H

#include "cpu/primitives/primitives.h"

/* The pixels of `opaque` wherever the pass reads only opaque ones, and else those of `general`. */
pxf_signal pxf_build_choice(pxf_build *build, const pxf_pass *pass, pxf_signal general,
                            pxf_signal opaque);

#endif
