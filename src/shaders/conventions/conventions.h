/* The conventions. Each is one file that fills in a shader's description. */
#ifndef PXF_SHADERS_CONVENTIONS_H
#define PXF_SHADERS_CONVENTIONS_H

#include "shaders/describe.h"

extern const pxf_convention pxf_isf_convention, pxf_transition_convention, pxf_shadertoy_convention,
    pxf_plain_convention, pxf_hook_convention;

/* No code can spell this name. */
#define PXF_RESULT_TEXTURE ((pxf_shader_texture){.name = "the result", .kind = PXF_TEXTURE_BUFFER})

/* Shadertoy's values, which plain shaders use too. */
extern const pxf_host_value pxf_shadertoy_values[];

#endif
