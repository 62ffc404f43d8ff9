#include "filters/filter.h"

#include <float.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

static const char *keep(pxf_arena *arena, const char *prefix, const char *string)
{
    if (!string)
        return NULL;
    size_t size = strlen(prefix) + strlen(string) + 1;
    char *copy = pxf_arena_alloc(arena, size, 1);
    if (copy)
        snprintf(copy, size, "%s%s", prefix, string);
    return copy;
}

pxf_status pxf_step_declare(pxf_step *step, const pxf_param *param, pxf_error *error)
{
    pxf_arena *arena = &step->arena;
    size_t count = (size_t)step->param_count;
    pxf_param copy = *param;
    copy.info.name = keep(arena, "", param->info.name);
    copy.info.help = keep(arena, "", param->info.help ? param->info.help : "");
    copy.info.default_text = keep(arena, "", param->info.default_text);
    if (copy.info.min == copy.info.max) {
        copy.info.min = -FLT_MAX;
        copy.info.max = FLT_MAX;
    }
    pxf_param *params = pxf_arena_grow(arena, step->params, count, sizeof *params);
    pxf_setting *values = pxf_arena_grow(arena, step->values, count, sizeof *values);
    if (arena->failed)
        return pxf_fail_memory(error, "a parameter");
    params[count] = copy;
    values[count] = (pxf_setting){.choice = -1};
    step->params = params;
    step->values = values;
    step->param_count++;
    for (int32_t i = 0; i < step->filter->param_count; i++)
        if (strcmp(params[i].info.name, copy.info.name) == 0)
            params[i].info.name = keep(arena, PXF_HOST_PREFIX, copy.info.name);
    return arena->failed ? pxf_fail_memory(error, "a parameter") : PXF_OK;
}

pxf_status pxf_step_init(pxf_step *step, const pxf_filter *filter, pxf_resolver *resolver,
                         const char *directory, pxf_error *error)
{
    *step = (pxf_step){.filter = filter, .resolver = resolver, .blamed = -1, .blamed_offset = -1};
    static atomic_uint_fast64_t steps_made;
    step->serial = ++steps_made;
    step->directory = keep(&step->arena, "", directory);
    for (size_t i = 0; i < (size_t)filter->param_count; i++) {
        step->params = pxf_arena_grow(&step->arena, step->params, i, sizeof *step->params);
        step->values = pxf_arena_grow(&step->arena, step->values, i, sizeof *step->values);
        if (step->arena.failed)
            break;
        step->params[step->param_count++] = filter->params[i];
    }
    return step->arena.failed ? pxf_fail_memory(error, "a step") : PXF_OK;
}
