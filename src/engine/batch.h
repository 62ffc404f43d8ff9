/* The calls on a batch, given the means to read files. */
#ifndef PXF_ENGINE_BATCH_H
#define PXF_ENGINE_BATCH_H

#include "engine/feed.h"

#include <pixfuse/augment.h>

pxf_status pxf_batch_describe(pxf_chain *chain, const pxf_batch *batch,
                              const pxf_item_loader *loader, pxf_image *outputs, pxf_error *error);
pxf_status pxf_batch_locate(pxf_chain *chain, const pxf_batch *batch, const pxf_item_loader *loader,
                            pxf_geometry *geometries, pxf_error *error);
pxf_status pxf_batch_run(pxf_chain *chain, const pxf_batch *batch, const pxf_item_loader *loader,
                         const pxf_image *outputs, pxf_error *error);

#endif
