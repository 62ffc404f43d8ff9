/* Makes a scene's pictures, exactly or as drafts, in the memory that the window shows. */
#ifndef VIEW_RENDER_H
#define VIEW_RENDER_H

#include "shared/picture.h"
#include "worker/memory.h"
#include "worker/reductions.h"
#include "worker/scene.h"

/* What the window has of one side. */
typedef struct view_sent {
    char *key;            /* of its exact picture, while that is the latest; else NULL */
    pxf_colours *colours; /* of its look */
    bool curved;
} view_sent;

/* Starts as zeros, but for the slots' files and `cancelled`. */
typedef struct view_renderer {
    view_slot slots[VIEW_SLOTS];
    view_sent sent[VIEW_SIDES];
    view_reductions reductions;
    view_memory memory;            /* of the chain that makes the pictures */
    bool (*cancelled)(void *user); /* whether the window has a newer request */
    void *user;
} view_renderer;

/* The result's memory is the wire's. */
pxf_status view_render(view_renderer *renderer, const view_scene *scene, view_result *result,
                       view_wire *wire, pxf_error *error);

void view_renderer_clear(view_renderer *renderer);

#endif
