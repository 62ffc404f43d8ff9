#include "filters/filter.h"

#include <string.h>

static const pxf_filter *const filters[] = {
#define PXF_FILTER(name) &pxf_filter_##name,
#include "filters/registry.h"
#undef PXF_FILTER
    NULL,
};

const pxf_filter_info *pxf_filter_at(int32_t index)
{
    return index >= 0 && (size_t)index < PXF_COUNT(filters) - 1 ? &filters[index]->info : NULL;
}

const pxf_filter_info *pxf_filter_find(const char *name)
{
    for (const pxf_filter *const *filter = filters; name && *filter; filter++)
        if (strcmp((*filter)->info.name, name) == 0)
            return &(*filter)->info;
    return NULL;
}

const pxf_param_info *pxf_filter_param(const pxf_filter_info *filter, int32_t index)
{
    const pxf_filter *whole = pxf_filter_of(filter);
    return whole && index >= 0 && index < whole->param_count ? &whole->params[index].info : NULL;
}
