/* Runs that make one part of a result from one part of an input. */
#ifndef PXF_ENGINE_TILES_H
#define PXF_ENGINE_TILES_H

#include "engine/chain.h"

/* The runner for the whole images that a request's are tiles of, having checked that they fit. */
pxf_status pxf_chain_tile_runner(pxf_chain *chain, const pxf_request *request, pxf_runner **runner,
                                 pxf_error *error);

#endif
