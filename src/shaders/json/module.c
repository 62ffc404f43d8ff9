#include "shaders/json/module.h"

#include <json-c/json.h>
#include <string.h>

static const char *keep(pxf_arena *arena, const char *text)
{
    const char *copy = pxf_arena_string(arena, text, strlen(text));
    return copy ? copy : "";
}

/* The library limits the depth. */
static pxf_json convert(json_object *value, pxf_arena *arena)
{
    const json_type type = json_object_get_type(value);
    pxf_json node = {.key = "", .text = ""};
    if (type == json_type_null)
        return node;
    if (type != json_type_array && type != json_type_object) {
        node.kind = type == json_type_string ? PXF_JSON_STRING : PXF_JSON_NUMBER;
        node.text = keep(arena, json_object_get_string(value));
        node.number = type == json_type_string ? 0 : json_object_get_double(value);
        return node;
    }
    node.kind = type == json_type_array ? PXF_JSON_ARRAY : PXF_JSON_OBJECT;
    const size_t count = type == json_type_array ? json_object_array_length(value)
                                                 : (size_t)json_object_object_length(value);
    pxf_json *items = pxf_arena_alloc(arena, count + 1, sizeof *items);
    node.items = items;
    while (items && type == json_type_array && (size_t)node.count < count) {
        items[node.count] = convert(json_object_array_get_idx(value, (size_t)node.count), arena);
        node.count++;
    }
    if (!items || type == json_type_array)
        return node;
    const struct json_object_iterator end = json_object_iter_end(value);
    for (struct json_object_iterator at = json_object_iter_begin(value);
         !json_object_iter_equal(&at, &end); json_object_iter_next(&at)) {
        items[node.count] = convert(json_object_iter_peek_value(&at), arena);
        items[node.count++].key = keep(arena, json_object_iter_peek_name(&at));
    }
    return node;
}

pxf_status pxf_json_read_1(const char *text, pxf_arena *arena, pxf_json *root, size_t *read,
                           pxf_error *error)
{
    json_tokener *tokener = json_tokener_new();
    *read = 0;
    if (!tokener)
        return pxf_fail_memory(error, "JSON");
    json_object *value = json_tokener_parse_ex(tokener, text, -1);
    const enum json_tokener_error mistake = json_tokener_get_error(tokener);
    *read = json_tokener_get_parse_end(tokener);
    json_tokener_free(tokener);
    *root = convert(value, arena);
    json_object_put(value);
    if (mistake != json_tokener_success)
        return pxf_fail(error, PXF_ERROR_KERNEL, "the JSON is broken: %s",
                        json_tokener_error_desc(mistake));
    return arena->failed ? pxf_fail_memory(error, "JSON") : PXF_OK;
}
