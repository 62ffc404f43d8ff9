#include "gpu/gen/primitives/primitives.h"

/* FOREIGN has no entry, since its code is not generated. */
const pxf_schedule_ops *const pxf_gpu_primitives[] = {
    [PXF_STAGE_LOAD] = &pxf_gpu_load.schedule,
    [PXF_STAGE_SEPARABLE] = &pxf_gpu_separable.schedule,
    [PXF_STAGE_CONVOLVE] = &pxf_gpu_convolve.schedule,
    [PXF_STAGE_MEDIAN] = &pxf_gpu_median.schedule,
    [PXF_STAGE_BILATERAL] = &pxf_gpu_bilateral.schedule,
    [PXF_STAGE_MORPH] = &pxf_gpu_morph.schedule,
    [PXF_STAGE_LATTICE] = &pxf_gpu_lattice.schedule,
    [PXF_STAGE_PAINT] = &pxf_gpu_paint.schedule,
    [PXF_STAGE_RESAMPLE] = &pxf_gpu_resample.schedule,
    [PXF_STAGE_BYTE_RESAMPLE] = &pxf_gpu_byte_resample.schedule,
    [PXF_STAGE_REMAP] = &pxf_gpu_remap.schedule,
    [PXF_STAGE_WARP] = &pxf_gpu_warp.schedule,
    [PXF_STAGE_GATHER] = &pxf_gpu_gather.schedule,
    [PXF_STAGE_RIDGE] = &pxf_gpu_ridge.schedule,
    [PXF_STAGE_REDUCE] = &pxf_gpu_reduce.schedule,
    [PXF_STAGE_PROPAGATE] = &pxf_gpu_propagate.schedule,
    [PXF_STAGE_STORE] = &pxf_gpu_store.schedule,
};
