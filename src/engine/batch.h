/* pxf_chain_batch_outputs and pxf_chain_run_batch, given the means to read files. */
#ifndef PXF_ENGINE_BATCH_H
#define PXF_ENGINE_BATCH_H

#include "engine/feed.h"

pxf_status pxf_batch_describe(pxf_chain *chain, const pxf_batch *batch,
                              const pxf_item_loader *loader, pxf_image *outputs, pxf_error *error);
pxf_status pxf_batch_run(pxf_chain *chain, const pxf_batch *batch, const pxf_item_loader *loader,
                         const pxf_image *outputs, pxf_error *error);

#endif
