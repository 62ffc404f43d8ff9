/* Turns LANES vectors, so that rows become columns. */
#ifndef PXF_CPU_ROWS_TRANSPOSE_H
#define PXF_CPU_ROWS_TRANSPOSE_H

#include "cpu/rows/vector.h"

INLINE void transpose(vf32 v[LANES])
{
#if VECTOR_BYTES == 32
    /* A zip across the halves of a vector would take three instructions. */
    transpose_quads(v);
    transpose_quads(v + 4);
    EACH (i, 4) {
        const native early = (native)v[i], late = (native)v[i + 4];
        EACH (half, 2)
            v[i + 4 * half] = (vf32)zip_lanes(early, late, half);
    }
#else
    EACH (round, __builtin_ctz(LANES)) {
        vf32 zipped[LANES];
        EACH (i, LANES / 2) {
            zipped[2 * i] = __builtin_shufflevector(v[i], v[i + LANES / 2], ZIP_LOW);
            zipped[2 * i + 1] = __builtin_shufflevector(v[i], v[i + LANES / 2], ZIP_HIGH);
        }
        EACH (i, LANES)
            v[i] = zipped[i];
    }
#endif
}

#endif
