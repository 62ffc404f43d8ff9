/* One request as the library takes it: the picture that is wanted of a chain, at its moment. */
#ifndef VIEW_SCENE_H
#define VIEW_SCENE_H

#include "worker/build.h"

/* It points at the request, and at its own members: never copy one. */
typedef struct view_scene {
    const view_request *request;
    const view_source *source;
    view_build *build;
    pxf_run_options options;
    pxf_preview preview;
    pxf_preview_info info;
    view_extent extent;
} view_scene;

/* Finds the size of the picture that is to be shown, and notes those of the steps in the build. */
pxf_status view_scene_survey(view_scene *scene, pxf_error *error);

/* Puts the chain in preview for one side of the scene, VIEW_AFTER or VIEW_BEFORE. */
pxf_status view_scene_begin(const view_scene *scene, int32_t side, pxf_preview preview,
                            pxf_error *error);

/* Equal for two scenes only if that side's picture is. For g_free. */
char *view_scene_key(const view_scene *scene, int32_t side);

#endif
