/* Lowering a propagation: its outlet stores the bytes that it starts from. */
#include "cpu/network/propagate.h"
#include "cpu/primitives/primitives.h"

static void lower_propagate(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                            pxf_precision precision)
{
    (void)precision;
    static const pxf_propagator *const propagators[] = {
        [PXF_PROPAGATE_REACH] = &pxf_reach_propagator,
        [PXF_PROPAGATE_DISTANCE] = &pxf_distance_propagator};
    build->network->propagator = propagators[stage->primitive.propagation];
    build->network->outlets[build->network->outlet_count++].signal = signals->channel[0];
}

static pxf_stage_numerics propagate_numerics(const pxf_pass *pass, const pxf_stage *stage)
{
    (void)pass;
    (void)stage;
    return (pxf_stage_numerics){
        .input_format = PXF_INPUT_NARROW, .selects = true, .is_exact = true, .codes = UINT8_MAX};
}

const pxf_cpu_primitive pxf_cpu_propagate = {lower_propagate, propagate_numerics, NULL};
