#include "engine/storage.h"

#include "gpu/backend.h"

#include <assert.h>
#include <string.h>

pxf_status pxf_storage_wrap(pxf_device *device, const pxf_view *view, pxf_image *image,
                            pxf_error *error)
{
    pxf_slab *slab = pxf_slab_create(1);
    if (!slab)
        return pxf_fail_memory(error, "an image");
    pxf_slab_adopt(slab, device, view->memory);
    /* Nothing tells what else an application keeps in its buffer, so the image claims all of it. */
    slab->storages[0] = (pxf_storage){.slab = slab, .view = *view, .bytes = SIZE_MAX};
    *image = view->shape;
    image->storage = slab->storages;
    return PXF_OK;
}

static pxf_storage storage_at(pxf_slab *slab, pxf_gpu *gpu, const pxf_image *image)
{
    pxf_storage storage = {.slab = slab,
                           .view = pxf_view_of(image, image, 0, 0),
                           .read_only = pxf_image_check_writable(image, "", NULL) != PXF_OK};
    pxf_view *view = &storage.view;
    view->memory = pxf_gpu_address_space(gpu);
    for (int32_t plane = 0; plane < PXF_MAX_PLANES; plane++) {
        view->plane[plane].offset = (uintptr_t)view->plane[plane].data;
        view->plane[plane].data = NULL;
    }
    const pxf_byte_range range = pxf_view_range(view);
    storage.offset = range.first;
    storage.bytes = range.end - range.first;
    storage.for_passes = pxf_gpu_reaches(gpu, view, storage.bytes);
    return storage;
}

/* The first storage describes the whole, and one for each band follows it. */
static void place_bands(pxf_storage *whole, pxf_slab *slab, pxf_gpu *gpu, const pxf_image *image)
{
    pxf_byte_range all = {UINTPTR_MAX, 0};
    for (int32_t band = 0; band < image->bands; band++) {
        const pxf_image gray = pxf_host_image_band(image, band);
        const pxf_storage *storage = &whole[1 + band];
        whole[1 + band] = storage_at(slab, gpu, &gray);
        all.first = PXF_MIN(all.first, storage->offset);
        all.end = PXF_MAX(all.end, storage->offset + storage->bytes);
    }
    *whole = (pxf_storage){.slab = slab,
                           .view.shape = pxf_image_shape(image),
                           .offset = all.first,
                           .bytes = all.end - all.first,
                           .read_only = pxf_image_check_writable(image, "", NULL) != PXF_OK};
}

static size_t storages_of(const pxf_image *image)
{
    return 1 + (image->layout == PXF_BANDS ? (size_t)PXF_MAX(image->bands, 0) : 0);
}

/* Whether an image is the one before it but for a move by whole samples, as in a stack. */
static bool repeats(const pxf_image *image, const pxf_image *before)
{
    pxf_image moved = *image;
    moved.data = before->data;
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): other padding only costs time */
    return memcmp(&moved, before, sizeof moved) == 0 && image->data && !image->bands &&
           !image->chroma[0] && !image->chroma[1] &&
           ((uintptr_t)image->data - (uintptr_t)before->data) %
                   (size_t)pxf_type_bytes(image->type) ==
               0;
}

static void repeat(pxf_storage *storage, size_t distance)
{
    *storage = storage[-1];
    storage->offset += distance;
    for (int32_t plane = 0; plane < PXF_MAX_PLANES; plane++)
        if (storage->view.plane[plane].offset)
            storage->view.plane[plane].offset += distance;
}

static pxf_status describe_address(pxf_storage *storage, pxf_slab *slab, pxf_gpu *gpu,
                                   const pxf_image *image, pxf_error *error)
{
    pxf_image given;
    PXF_TRY(pxf_image_resolve(image, "image", &given, error));
    if (!given.data || given.storage)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the image to adopt %s",
                        given.storage ? "is the library's own" : "has no address in `data`");
    if (given.bands)
        place_bands(storage, slab, gpu, &given);
    else
        *storage = storage_at(slab, gpu, &given);
    return PXF_OK;
}

static pxf_status describe_addresses(pxf_slab *slab, pxf_gpu *gpu, const pxf_image *images,
                                     size_t count, pxf_error *error)
{
    pxf_byte_range all = {UINTPTR_MAX, 0};
    pxf_storage *storage = slab->storages;
    for (size_t i = 0; i < count; storage += storages_of(&images[i++])) {
        if (i > 0 && repeats(&images[i], &images[i - 1]))
            repeat(storage, (uintptr_t)images[i].data - (uintptr_t)images[i - 1].data);
        else
            PXF_TRY(describe_address(storage, slab, gpu, &images[i], error));
        all.first = PXF_MIN(all.first, storage->offset);
        all.end = PXF_MAX(all.end, storage->offset + storage->bytes);
    }
    return pxf_gpu_check_range(gpu, all, error);
}

pxf_status pxf_storage_wrap_addresses(pxf_device *device, pxf_image *images, size_t count,
                                      pxf_error *error)
{
    pxf_gpu *gpu = pxf_device_named_gpu(device);
    size_t storages = 0;
    for (size_t i = 0; i < count; i++)
        storages += storages_of(&images[i]);
    pxf_slab *slab = pxf_slab_create(storages);
    if (!slab)
        return pxf_fail_memory(error, "an image");
    pxf_slab_adopt(slab, device, pxf_gpu_address_space(gpu));
    const pxf_status status = describe_addresses(slab, gpu, images, count, error);
    if (status != PXF_OK) {
        pxf_slab_release(slab);
        return status;
    }
    slab->references = count;
    pxf_storage *storage = slab->storages;
    for (size_t i = 0; i < count; storage += storages_of(&images[i++])) {
        images[i] = storage->view.shape;
        images[i].storage = storage;
    }
    return PXF_OK;
}

pxf_status pxf_image_check_target(const pxf_image *image, const char *role, pxf_error *error)
{
    if (!pxf_image_on_gpu(image))
        return pxf_image_check_writable(image, role, error);
    if (image->storage->read_only)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the %s's samples overlap each other", role);
    return PXF_OK;
}

pxf_status pxf_image_check(const pxf_image *given, const char *role, const pxf_device *device,
                           pxf_image *resolved, pxf_error *error)
{
    PXF_TRY(pxf_image_resolve(given, role, resolved, error));
    if (!pxf_image_on_gpu(resolved))
        return PXF_OK;
    const pxf_image *made = &resolved->storage->view.shape;
    if (made->width != resolved->width || made->height != resolved->height ||
        made->type != resolved->type || made->layout != resolved->layout ||
        made->bands != resolved->bands ||
        pxf_image_is_planar(made) != pxf_image_is_planar(resolved))
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "the %s is on a GPU, and its size, type or layout was changed", role);
    if (device && resolved->storage->slab->device != device)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "the %s is on another device: bring it over with pxf_image_copy", role);
    return PXF_OK;
}

pxf_image pxf_image_band(const pxf_image *image, int32_t band)
{
    assert(image->layout == PXF_BANDS && band >= 0 && band < image->bands);
    if (!pxf_image_on_gpu(image))
        return pxf_host_image_band(image, band);
    pxf_storage *storage = image->storage + 1 + band;
    pxf_image gray = storage->view.shape;
    gray.stride = (ptrdiff_t)pxf_image_row_bytes(&gray);
    gray.storage = storage;
    return gray;
}

pxf_view pxf_image_view(const pxf_image *part, const pxf_image *whole, int32_t x, int32_t y)
{
    if (!pxf_image_on_gpu(part))
        return pxf_view_of(part, whole, x, y);
    assert(part->layout != PXF_BANDS);
    pxf_view view = part->storage->view;
    view.shape = pxf_image_shape(whole);
    view.valid.x = view.origin_x = x;
    view.valid.y = view.origin_y = y;
    return view;
}

pxf_pixel_form pxf_image_form(const pxf_image *part, const pxf_view *view)
{
    if (!pxf_image_on_gpu(part))
        return PXF_FORM_ROWS;
    if (part->storage->for_passes)
        return view->origin_x % PXF_VIEW_ALIGN == 0 ? PXF_FORM_ROWS : PXF_FORM_OTHER;
    bool whole = pxf_rect_contains(view->valid, pxf_image_rect(&view->shape));
    return whole && pxf_memory_is_texture(view->memory) ? PXF_FORM_TEXTURE : PXF_FORM_OTHER;
}

bool pxf_images_overlap(const pxf_image *a, const pxf_image *b)
{
    if (!pxf_image_on_gpu(a) && !pxf_image_on_gpu(b))
        return pxf_host_images_overlap(a, b);
    if (!pxf_image_on_gpu(a) || !pxf_image_on_gpu(b))
        return false;
    const pxf_storage *one = a->storage, *other = b->storage;
    return one->offset < other->offset + other->bytes && other->offset < one->offset + one->bytes &&
           pxf_memory_same(one->slab->memory, other->slab->memory);
}
