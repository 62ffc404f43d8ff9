/* JSON as shaders have it, where keys come in any case and types are loose. */
#ifndef PXF_SHADERS_JSON_H
#define PXF_SHADERS_JSON_H

#include "shaders/json/module.h"
#include "shaders/shader.h"

/* Reads the value that lies in a source's text from `from` up to `to`. */
pxf_status pxf_shader_read_json(pxf_shader *shader, const pxf_source *source, const char *from,
                                const char *to, pxf_json *root, pxf_error *error);

/* Never NULL: what is missing is a null. */
const pxf_json *pxf_json_get(const pxf_json *object, const char *key);

/* Of a number, or of a string that spells one, "true" or "yes"; else `otherwise`. */
double pxf_json_number(const pxf_json *value, double otherwise);

/* Whether it is this string, in any case. */
bool pxf_json_is(const pxf_json *value, const char *text);

#endif
