#include "shaders/json.h"

#include "base/system.h"
#include "shaders/describe.h"

#include <math.h>
#include <string.h>
#include <strings.h>

pxf_status pxf_shader_read_json(pxf_shader *shader, const pxf_source *source, const char *from,
                                const char *to, pxf_json *root, pxf_error *error)
{
    pxf_json_reader *read_json;
    pxf_status status =
        pxf_module_open("json", "pxf_json_read_1", "install libjson-c-dev, and build pixfuse again",
                        &read_json, error);
    if (status != PXF_OK) {
        pxf_error_prefix(error, "%s holds JSON", source->path);
        return status;
    }
    const size_t length = (size_t)(to - from);
    const char *text = pxf_arena_string(&shader->arena, from, length);
    size_t read;
    if (!text)
        return pxf_fail_memory(error, source->path);
    status = read_json(text, &shader->arena, root, &read, error);
    if (status != PXF_OK)
        pxf_shader_blame(pxf_source_line_at(source, from + PXF_MIN(read, length)), error);
    return status;
}

const pxf_json *pxf_json_get(const pxf_json *object, const char *key)
{
    static const pxf_json missing = {.key = "", .text = ""};
    for (int32_t i = 0; i < object->count; i++)
        if (strcasecmp(object->items[i].key, key) == 0)
            return &object->items[i];
    return &missing;
}

double pxf_json_number(const pxf_json *value, double otherwise)
{
    if (pxf_json_is(value, "true") || pxf_json_is(value, "yes"))
        return 1;
    if (pxf_json_is(value, "false") || pxf_json_is(value, "no"))
        return 0;
    const char *end;
    const double spelled = pxf_number_parse(value->text, &end);
    const bool is_number = value->kind == PXF_JSON_NUMBER;
    const double number = is_number ? value->number : spelled;
    return (is_number || (end != value->text && !*end)) && isfinite((float)number) ? number
                                                                                   : otherwise;
}

bool pxf_json_is(const pxf_json *value, const char *text)
{
    return strcasecmp(value->text, text) == 0;
}
