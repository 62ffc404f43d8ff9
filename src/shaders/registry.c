/* The conventions, and the API that runs them. */
#include "shaders/runner.h"

const pxf_convention *const pxf_conventions[] = {
    &pxf_hook_convention,      &pxf_isf_convention,   &pxf_transition_convention,
    &pxf_shadertoy_convention, &pxf_plain_convention, NULL};

#ifdef PXF_HAS_OPENGL
const pxf_shader_backend *const pxf_shaders = &pxf_opengl_shaders;
#else
const pxf_shader_backend *const pxf_shaders = NULL;
#endif
