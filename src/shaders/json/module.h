/* The module that reads JSON, and the tree that it gives. */
#ifndef PXF_SHADERS_JSON_MODULE_H
#define PXF_SHADERS_JSON_MODULE_H

#include "base/arena.h"
#include "base/error.h"

typedef struct pxf_json {
    enum { PXF_JSON_NULL, PXF_JSON_NUMBER, PXF_JSON_STRING, PXF_JSON_ARRAY, PXF_JSON_OBJECT } kind;
    const char *key;  /* in an object; else "" */
    const char *text; /* of a string, or as a number is written; else "" */
    double number;    /* true is 1, and false 0 */
    const struct pxf_json *items;
    int32_t count;
} pxf_json;

/* Reads the value at the start of a text into the arena. Comments and trailing commas pass. After a
 * mistake, `read` is how many bytes came before it. */
typedef pxf_status pxf_json_reader(const char *text, pxf_arena *arena, pxf_json *root, size_t *read,
                                   pxf_error *error);

PXF_API pxf_json_reader pxf_json_read_1;

#endif
