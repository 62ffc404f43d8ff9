/* A chain built from a request's steps, with their edits applied. */
#ifndef VIEW_BUILD_H
#define VIEW_BUILD_H

#include "shared/protocol.h"

typedef struct view_build {
    pxf_chain *chain; /* lacks the steps that do not load */
    char *problem;    /* why the first of those does not */
    char *opening;    /* the steps that make the picture "before" */
    GHashTable *steps;
    GPtrArray *files;
} view_build;

/* `turn` comes before the request's steps. NULL, with `error` set, if not even that loads. */
view_build *view_build_create(pxf_device *device, const view_request *request, const char *turn,
                              pxf_error *error);
void view_build_destroy(view_build *build); /* accepts NULL */

/* Applies the edits that are new, and describes the steps in memory that `wire` owns. */
view_outline view_build_update(view_build *build, const view_request *request, view_wire *wire);

bool view_build_converts_light(const view_build *build);

#endif
