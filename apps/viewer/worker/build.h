/* A chain built from a request's steps, with their edits applied. */
#ifndef VIEW_BUILD_H
#define VIEW_BUILD_H

#include "worker/haste.h"
#include "worker/seconds.h"

/* An order that has loaded. */
typedef struct view_built_step {
    int32_t index;        /* in the chain; PXF_VARIABLES for a variable, and -1 for a head */
    int32_t variable;     /* its place among those */
    char *text;           /* of a step or a head, with its files' whole names */
    GHashTable *written;  /* each parameter's value before any edit */
    GHashTable *applied;  /* the latest edit of each */
    pxf_step_sizes sizes; /* as last surveyed */
} view_built_step;

typedef struct view_build {
    pxf_chain *chain;      /* lacks the steps that do not load */
    char *problem;         /* why the first of those does not */
    bool drawable;         /* the others make a picture all the same, as they are in one row */
    int32_t serial;        /* the request's `chain_serial` */
    int32_t width, height; /* of its result, as last surveyed */
    view_haste haste;
    GHashTable *steps;
    GPtrArray *files;
} view_build;

/* NULL, with `error` set, if not even an empty chain can be made. */
view_build *view_build_create(pxf_device *device, const view_request *request,
                              const view_seconds *seconds, pxf_error *error);
void view_build_destroy(view_build *build); /* accepts NULL */

/* NULL past the end. A variable is its own one parameter. */
const pxf_param_info *view_built_param(const pxf_chain *chain, const view_built_step *step,
                                       int32_t index);

/* --- edits.c --- */

/* Applies the edits that are new, and begins an outline in memory that `wire` owns. */
view_outline view_build_update(view_build *build, const view_request *request, view_wire *wire);

/* Describes the steps in that outline, as they are now. */
void view_build_describe(const view_build *build, view_outline *outline, view_wire *wire);

/* Whether an outline has this line of the log among its notices. */
bool view_build_tells(const view_build *build, const char *message);

#endif
