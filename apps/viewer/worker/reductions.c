#include "worker/reductions.h"

#include <math.h>
#include <string.h>

/* A copy serves scales down to its own over this. */
static const double SLACK = 1.2;

void view_reductions_clear(view_reductions *all)
{
    for (int32_t i = 0; i < VIEW_REDUCTIONS; i++)
        pxf_image_destroy(&all->each[i].image);
    pxf_chain_destroy(all->resize);
    *all = (view_reductions){0};
}

static view_reduction *take(view_reductions *all, const pxf_image *input, double scale)
{
    int32_t at = 0;
    bool serves = false;
    for (; !serves && at < VIEW_REDUCTIONS; at++) {
        const view_reduction *known = &all->each[at];
        serves = known->scale >= scale && known->scale <= scale * SLACK &&
                 known->width == input->width && known->height == input->height;
    }
    const view_reduction found = all->each[at - 1];
    memmove(all->each + 1, all->each, (size_t)(at - 1) * sizeof found);
    all->each[0] =
        serves ? found : (view_reduction){found.image, scale, input->width, input->height, -1};
    return all->each;
}

/* Another copy is quicker to read than the input, and as good if it is much the larger. */
static const pxf_image *best_origin(const view_reductions *all, const view_source *source)
{
    const pxf_image *best = &source->image;
    for (const view_reduction *other = all->each + 1; other < all->each + VIEW_REDUCTIONS; other++)
        if (other->changes == source->changes && other->scale >= 2 * all->each->scale &&
            other->image.width < best->width)
            best = &other->image;
    return best;
}

static pxf_status open_resize(view_reductions *all, pxf_error *error)
{
    pxf_device *cpu;
    if (pxf_device_open("cpu", NULL, &cpu, error) != PXF_OK)
        return error->status;
    const pxf_status status =
        pxf_chain_create(cpu, "resize(1, 1, method=area)", NULL, &all->resize, error);
    pxf_device_close(cpu);
    return status;
}

static pxf_status fill(view_reductions *all, const pxf_image *from, pxf_image size,
                       pxf_error *error)
{
    pxf_image shape, *to = &all->each->image;
    if ((!all->resize && open_resize(all, error)) ||
        pxf_chain_set(all->resize, 0, "width", size.width, error) ||
        pxf_chain_set(all->resize, 0, "height", size.height, error) ||
        pxf_chain_output(all->resize, from, &shape, error) || view_image_reserve(to, &shape, error))
        return error->status;
    return pxf_chain_run(all->resize, from, to, error);
}

pxf_status view_reductions_get(view_reductions *all, const view_source *source, double *scale,
                               pxf_image *image, pxf_error *error)
{
    *image = source->image;
    if (*scale >= 1)
        return PXF_OK;
    view_reduction *copy = take(all, image, *scale);
    *scale = copy->scale;
    image->width = (int32_t)ceil(image->width * *scale);
    image->height = (int32_t)ceil(image->height * *scale);
    if (!image->data)
        return PXF_OK;
    if (copy->changes != source->changes &&
        fill(all, best_origin(all, source), *image, error) != PXF_OK)
        return error->status;
    copy->changes = source->changes;
    *image = copy->image;
    return PXF_OK;
}
