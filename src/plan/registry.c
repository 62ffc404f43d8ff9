/* The operations of each kind of primitive. */
#include "plan/operations.h"

extern const pxf_primitive_ops pxf_load_ops, pxf_separable_ops, pxf_convolve_ops, pxf_median_ops,
    pxf_bilateral_ops, pxf_resample_ops, pxf_byte_resample_ops, pxf_remap_ops, pxf_warp_ops,
    pxf_adjust_ops, pxf_hsv_ops, pxf_patch_ops, pxf_reduce_ops, pxf_foreign_ops, pxf_store_ops;
extern const pxf_primitive_ops pxf_gather_ops, pxf_ridge_ops, pxf_propagate_ops;
extern const pxf_primitive_ops pxf_morph_ops, pxf_lattice_ops, pxf_paint_ops;

const pxf_primitive_ops *const pxf_primitive_table[PXF_STAGE_COUNT] = {
    [PXF_STAGE_LOAD] = &pxf_load_ops,           [PXF_STAGE_SEPARABLE] = &pxf_separable_ops,
    [PXF_STAGE_CONVOLVE] = &pxf_convolve_ops,   [PXF_STAGE_MEDIAN] = &pxf_median_ops,
    [PXF_STAGE_BILATERAL] = &pxf_bilateral_ops, [PXF_STAGE_MORPH] = &pxf_morph_ops,
    [PXF_STAGE_LATTICE] = &pxf_lattice_ops,     [PXF_STAGE_PAINT] = &pxf_paint_ops,
    [PXF_STAGE_RESAMPLE] = &pxf_resample_ops,   [PXF_STAGE_BYTE_RESAMPLE] = &pxf_byte_resample_ops,
    [PXF_STAGE_REMAP] = &pxf_remap_ops,         [PXF_STAGE_WARP] = &pxf_warp_ops,
    [PXF_STAGE_GATHER] = &pxf_gather_ops,       [PXF_STAGE_RIDGE] = &pxf_ridge_ops,
    [PXF_STAGE_ADJUST] = &pxf_adjust_ops,       [PXF_STAGE_HSV] = &pxf_hsv_ops,
    [PXF_STAGE_PATCH] = &pxf_patch_ops,         [PXF_STAGE_REDUCE] = &pxf_reduce_ops,
    [PXF_STAGE_PROPAGATE] = &pxf_propagate_ops, [PXF_STAGE_FOREIGN] = &pxf_foreign_ops,
    [PXF_STAGE_STORE] = &pxf_store_ops,
};
