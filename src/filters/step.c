#include "filters/filter.h"

#include "base/scan.h"

#include <float.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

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
    *step = (pxf_step){.filter = filter,
                       .resolver = resolver,
                       .mixes_colours = filter->mixes_colours,
                       .blamed = -1,
                       .blamed_offset = -1};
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

const char *const *pxf_step_texts(pxf_step *step, int32_t param)
{
    const pxf_setting *value = &step->values[param];
    const char **texts =
        pxf_arena_alloc(&step->arena, (size_t)value->item_count + 2, sizeof *texts);
    for (int32_t i = 0; texts && value->given && i < (value->text ? 1 : value->item_count); i++)
        texts[i] = value->text ? value->text : value->items[i].text;
    return texts;
}

void pxf_step_fit_slider(pxf_step *step, int32_t param)
{
    pxf_param_info *info = &step->params[param].info;
    const double value = pxf_step_number(step, param);
    info->slider_max = fmin(fmax(1, 2 * fabs(value)), info->max);
    info->slider_min = value < 0 ? -info->slider_max : 0;
}

int32_t pxf_step_find_variable(const pxf_step *step, const char *name, size_t length)
{
    for (int32_t i = 0; i < step->variables->param_count; i++)
        if (pxf_scan_equal(name, length, step->variables->params[i].info.name))
            return i;
    return -1;
}

bool pxf_param_names_file(const pxf_param *param, const char *value)
{
    const char *dot = strrchr(value, '.');
    for (const char *const *ending = param->endings; ending && *ending; ending++)
        if (strchr(value, '/') || (dot && strcasecmp(dot, *ending) == 0))
            return true;
    return false;
}

pxf_number_rows pxf_setting_rows(const pxf_setting *list)
{
    if (list->form == PXF_FORM_NONE || (list->form == PXF_FORM_LIST && !list->item_count))
        return (pxf_number_rows){0};
    const pxf_setting *first = list->items;
    if (list->form != PXF_FORM_LIST || (first->item_count && first->items->item_count))
        return (pxf_number_rows){.rows = 1, .columns = -1};
    const int32_t rows = first->item_count ? list->item_count : 1;
    return (pxf_number_rows){list->numbers, rows, list->count / rows};
}

int32_t pxf_step_reduce(const pxf_lowering *lowering, pxf_reduce reduce, const pxf_picture *picture,
                        int32_t channels)
{
    pxf_summaries *known = lowering->summaries;
    if (known && known->taken >= 0 && known->taken < known->count)
        return known->tables[known->taken++];
    const int32_t table = pxf_graph_reduce(lowering->graph, reduce, picture, channels);
    if (known && known->taken < 0 && known->count < (int32_t)PXF_COUNT(known->tables))
        known->tables[known->count++] = table;
    return table;
}

static const pxf_setting *value_at(const pxf_step *step, int32_t param, int32_t item)
{
    return item < 0 ? &step->values[param] : &step->values[param].items[item];
}

pxf_status pxf_step_picture(const pxf_lowering *lowering, int32_t param, int32_t item,
                            pxf_picture *picture, pxf_error *error)
{
    pxf_step *step = lowering->step;
    const pxf_status status = lowering->pictures->find(
        lowering->pictures, value_at(step, param, item), lowering->picture, picture, error);
    if (status != PXF_OK) {
        step->blamed = param;
        step->blamed_offset = item;
    }
    return status;
}

pxf_status pxf_step_match_size(const pxf_lowering *lowering, int32_t param, int32_t item,
                               const pxf_picture *picture, const pxf_picture *model,
                               pxf_error *error)
{
    if (picture->width == model->width && picture->height == model->height)
        return PXF_OK;
    const pxf_setting *value = value_at(lowering->step, param, item);
    if (value->form != PXF_FORM_PREVIOUS)
        return pxf_step_fail_at(lowering->step, param, item, error,
                                "%s is %dx%d, and must have the image's size, %dx%d", value->text,
                                picture->width, picture->height, model->width, model->height);
    return pxf_step_fail_at(
        lowering->step, param, item, error,
        "previous(%s) is %dx%d, and must have the image's size, %dx%d%s", value->items->text,
        picture->width, picture->height, model->width, model->height,
        value->item_count > 1 ? "" : "; on the first frame it is $input, unless start= is given");
}
