/* Makes and destroys images. Those that are made together share slabs. */
#include "engine/storage.h"

#include <assert.h>
#include <string.h>

/* A host image starts on a cache line. One survivor holds its whole slab, so slabs are bounded. */
enum { HOST_ALIGN = 64, MOST_HOST_SLAB_BYTES = 256 << 20 };

/* How the images of one shape lie in a slab. */
typedef struct placement {

    pxf_image shape;
    pxf_view view; /* on a GPU, at offset 0: of the image, or of each of its bands */
    size_t view_bytes, bytes, storages;
} placement;

typedef struct image_allocator {
    pxf_device *device;
    pxf_gpu *gpu; /* NULL for images on the host */
    pxf_error *error;
} image_allocator;

static pxf_status work_out(const image_allocator *self, const pxf_image *given, placement *placed)
{
    pxf_image shape = *given;
    shape.stride = shape.chroma_stride[0] = shape.chroma_stride[1] = 0;
    PXF_TRY(pxf_image_resolve(&shape, "image", &shape, self->error));
    placed->shape = shape = pxf_image_shape(&shape);
    placed->storages = 1;
    if (!self->gpu) {
        placed->bytes = pxf_round_up(pxf_image_bytes(&shape), HOST_ALIGN);
        return PXF_OK;
    }
    if (shape.bands)
        shape = (pxf_image){
            .width = shape.width, .height = shape.height, .type = shape.type, .layout = PXF_GRAY};
    placed->view_bytes = pxf_view_lay_out(&placed->view, &shape, pxf_image_rect(&shape));
    placed->storages += (size_t)placed->shape.bands;
    uint64_t limit = pxf_gpu_get_limits(self->gpu)->buffer_bytes;
    size_t views = (size_t)PXF_MAX(placed->shape.bands, 1);
    if (placed->view_bytes > limit / views)
        return pxf_fail(self->error, PXF_ERROR_LIMIT,
                        "an image of %.0f bytes exceeds the %llu that %s allows",
                        (double)placed->view_bytes * (double)views, (unsigned long long)limit,
                        self->device->info.id);
    placed->bytes = placed->view_bytes * views;
    return PXF_OK;
}

/* The results of a batch mostly have one shape, so the last placement often serves again. */
static bool repeats(const pxf_image *image, const pxf_image *before)
{
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): other padding only costs time */
    return before && memcmp(image, before, sizeof *image) == 0;
}

static void place_view(pxf_storage *storage, pxf_slab *slab, const placement *placed, size_t offset)
{
    storage->slab = slab;
    storage->view = placed->view;
    storage->offset = offset;
    storage->bytes = placed->view_bytes;
    storage->for_passes = true;
    storage->read_only = false;
    pxf_view_place(&storage->view, slab->memory, offset);
}

/* Turns `image` from a shape into the image at `offset` of the slab. */
static void place(pxf_image *image, pxf_slab *slab, pxf_storage *storage, const placement *placed,
                  size_t offset)
{
    *image = placed->shape;
    image->storage = storage;
    if (slab->host) {
        *storage = (pxf_storage){.slab = slab, .offset = offset, .bytes = placed->bytes};
        image->data = slab->host + offset;
        pxf_image_resolve(image, "image", image, NULL);
        return;
    }
    place_view(storage, slab, placed, offset);
    storage->view.shape = placed->shape;
    storage->bytes = placed->bytes;
    for (int32_t band = 0; band < placed->shape.bands; band++)
        place_view(storage + 1 + band, slab, placed, offset + (size_t)band * placed->view_bytes);
}

/* The first images of a list, as many as one slab takes. */
typedef struct slab_share {
    size_t count, bytes, storages;
} slab_share;

static pxf_status measure(const image_allocator *self, const pxf_image *images, size_t count,
                          slab_share *taken)
{
    uint64_t limit = self->gpu ? pxf_gpu_get_limits(self->gpu)->buffer_bytes : MOST_HOST_SLAB_BYTES;
    placement placed = {0};
    for (*taken = (slab_share){0}; taken->count < count; taken->count++) {
        const pxf_image *image = &images[taken->count];
        if (!taken->count || !repeats(image, image - 1))
            PXF_TRY(work_out(self, image, &placed));
        if (taken->count && taken->bytes + placed.bytes > limit)
            break;
        taken->bytes += placed.bytes;
        taken->storages += placed.storages;
    }
    return PXF_OK;
}

static pxf_status allocate_slab(const image_allocator *self, const pxf_image *first,
                                slab_share taken, pxf_slab *slab)
{
    if (self->gpu)
        return pxf_slab_allocate_buffer(slab, self->device, taken.bytes, self->error);
    if (pxf_slab_allocate_host(slab, self->device, taken.bytes))
        return PXF_OK;
    if (taken.count > 1)
        return pxf_fail(self->error, PXF_ERROR_MEMORY, "out of memory for %zu images (%zu bytes)",
                        taken.count, taken.bytes);
    return pxf_fail(self->error, PXF_ERROR_MEMORY, "out of memory for a %dx%d image (%zu bytes)",
                    first->width, first->height, pxf_image_bytes(first));
}

static pxf_status create_group(const image_allocator *self, pxf_image *images, slab_share taken)
{
    pxf_slab *slab = pxf_slab_create(taken.storages);
    pxf_status status =
        slab ? allocate_slab(self, images, taken, slab) : pxf_fail_memory(self->error, "an image");
    if (status != PXF_OK) {
        pxf_slab_release(slab);
        return status;
    }
    slab->references = taken.count;
    placement placed = {0};
    pxf_storage *storage = slab->storages;
    size_t offset = 0;
    bool known = false;
    for (size_t i = 0; i < taken.count; i++) {
        if (!known)
            work_out(self, &images[i], &placed); /* which `measure` has seen succeed */
        known = i + 1 < taken.count && repeats(&images[i + 1], &images[i]);
        place(&images[i], slab, storage, &placed, offset);
        storage += placed.storages;
        offset += placed.bytes;
    }
    assert(offset == taken.bytes && storage == slab->storages + taken.storages);
    return PXF_OK;
}

pxf_status pxf_images_create(pxf_device *device, pxf_place place, pxf_image *images, size_t count,
                             pxf_error *error)
{
    if (!images && count)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the image is NULL");
    image_allocator self = {
        device, device && place == PXF_ON_DEVICE ? pxf_device_named_gpu(device) : NULL, error};
    size_t made = 0;
    pxf_status status = PXF_OK;
    while (made < count && status == PXF_OK) {
        slab_share taken;
        status = measure(&self, images + made, count - made, &taken);
        if (status != PXF_OK && count > 1)
            pxf_error_prefix(error, "image %zu", made + taken.count);
        if (status == PXF_OK)
            status = create_group(&self, images + made, taken);
        made += status == PXF_OK ? taken.count : 0;
    }
    for (size_t i = 0; status != PXF_OK && i < made; i++) {
        pxf_slab_release(images[i].storage->slab);
        images[i] = pxf_image_shape(&images[i]);
    }
    return status;
}

pxf_status pxf_image_create(pxf_device *device, pxf_place place, pxf_image *image, pxf_error *error)
{
    return pxf_images_create(device, place, image, 1, error);
}

void pxf_image_destroy(pxf_image *image)
{
    if (!image)
        return;
    if (image->storage)
        pxf_slab_release(image->storage->slab);
    *image = (pxf_image){0};
}
