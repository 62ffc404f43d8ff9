/* The memory of one round of a batch. A launch can serve many images only if each of its slots lies
 * in one buffer, so a round carves its images from three common buffers, its zones, and lists the
 * parcels that must be moved into and out of them. */
#ifndef PXF_ENGINE_ROUND_H
#define PXF_ENGINE_ROUND_H

#include "engine/runner.h"
#include "gpu/parcels.h"

#include <stdatomic.h>

/* Inputs have a zone of their own, as have results, so that each cross the bus in long runs. */
enum { PXF_ZONE_INPUTS, PXF_ZONE_BETWEEN, PXF_ZONE_RESULTS, PXF_ZONES };

enum { PXF_REMEMBERED_SOURCES = 8 };

/* Bounds the parcels, and the passes' records, in a long batch of tiny images. */
enum { PXF_ROUND_ITEMS = 8192 };

typedef struct pxf_zone {
    pxf_allocation *block; /* borrowed from the workspace on first need */
    pxf_memory *memory;
    size_t capacity, used;
    size_t least; /* what earlier rounds have shown that it should hold */
} pxf_zone;

typedef struct pxf_parcels {
    pxf_parcel *at;
    size_t count, capacity;
} pxf_parcels;

/* Starts as zeros, with a workspace. */
typedef struct pxf_round {
    pxf_workspace *workspace;
    pxf_zone zones[PXF_ZONES];
    pxf_parcels arrivals, departures;
    /* By source, the arrival that last brought it: the next item may have the same image. */
    size_t latest_arrival[PXF_REMEMBERED_SOURCES];
    size_t items, items_to_come; /* placed in this round; announced, and not yet placed */
    bool uses_host;              /* so it must be waited for */
} pxf_round;

typedef enum pxf_round_fit {
    PXF_FITS,
    PXF_FITS_NEXT_ROUND,
    PXF_FITS_NO_ROUND,
} pxf_round_fit;

/* Finds room for what the runner's first lane says is `needed` of each slot, and sets the lane's
 * `views` to it. Nothing changes unless the item fits. */
pxf_status pxf_round_place(pxf_round *round, pxf_runner *runner, const pxf_request *request,
                           pxf_round_fit *fit, pxf_error *error);

/* For several threads at once, which count in `used` what is taken of the zone between passes. Sets
 * the views of those slots alone, and fails if the zone has no room. */
bool pxf_round_place_between(const pxf_round *round, atomic_size_t *used, const pxf_runner *runner);

/* Whether an image lies on a GPU beside others, as passes need it: it then takes no room. */
bool pxf_image_shares_buffer(const pxf_image *image);

/* Forgets the items, and gives the zones back. */
void pxf_round_reset(pxf_round *round);
void pxf_round_free(pxf_round *round);

#endif
