/* A prepared pass: its network, and what runs keep for the next run.
 *
 * When the plan is bound to new sizes or values, the pass is lowered again from the start, into the
 * same memory. Lowering is cheap enough for that, and so the network cannot depend on what ran
 * before. */
#ifndef PXF_CPU_PREPARED_H
#define PXF_CPU_PREPARED_H

#include "cpu/cpu.h"
#include "cpu/network/tiling.h"
#include "cpu/network/workers.h"

struct pxf_cpu_pass {
    const pxf_rows *rows;
    pxf_pool *pool;
    const pxf_pass *pass;

    /* If the pass has an `opaque` one: that alone, which a run tries until it meets a pixel that is
     * not opaque. */
    struct pxf_cpu_pass *shortcut;
    bool is_shortcut;
    bool varies_by_run; /* it reads a reduction or the clock */

    bool is_lowered;
    uint64_t transposed;                  /* a bit for each input that was, at the lowering */
    uint64_t size_version, value_version; /* of the binding that it was lowered for */
    pxf_arena arena;                      /* holds the network */
    pxf_network network;
    pxf_tile_costs costs;

    pxf_tiling tiling; /* of the latest run, for which the workers have room; else empty */
    pxf_workers workers;
    uint64_t row_limit;
    pxf_watch watch;

    uint8_t *scratch; /* of a propagation; it only grows */
    size_t scratch_bytes;
};

/* Lowers the pass, unless its numbers are those of the last time. After a failure the next call
 * tries again. */
pxf_status pxf_cpu_follow_binding(pxf_cpu_pass *prepared, const pxf_view *slots, pxf_clock clock,
                                  pxf_error *error);

#endif
