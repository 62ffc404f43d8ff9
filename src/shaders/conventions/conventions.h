/* What the conventions share. */
#ifndef PXF_SHADERS_CONVENTIONS_H
#define PXF_SHADERS_CONVENTIONS_H

#include "shaders/describe.h"

/* No code can spell this name. */
#define PXF_RESULT_TEXTURE ((pxf_shader_texture){.name = "the result", .kind = PXF_TEXTURE_BUFFER})

/* Shadertoy's values, which plain shaders use too. */
extern const pxf_host_value pxf_shadertoy_values[];

#endif
