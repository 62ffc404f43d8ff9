#include "shared/picture.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HISTOGRAM_ROWS = 256, HISTOGRAM_COLUMNS = 512, EXACT_SLOTS = VIEW_SLOTS / 2 };

bool view_slot_create(view_slot *slot)
{
    *slot = (view_slot){.fd = memfd_create("pixfuse-view", MFD_CLOEXEC | MFD_ALLOW_SEALING)};
    return slot->fd >= 0 && fcntl(slot->fd, F_ADD_SEALS, F_SEAL_SHRINK) == 0;
}

static void unmap(view_slot *slot)
{
    if (slot->memory)
        munmap(slot->memory, slot->bytes);
    *slot = (view_slot){.fd = slot->fd};
}

void view_slot_close(view_slot *slot)
{
    unmap(slot);
    close(slot->fd);
}

static bool is_sound(view_shape shape)
{
    return shape.width > 0 && shape.width <= PXF_MAX_SIDE && shape.height > 0 &&
           shape.height <= PXF_MAX_SIDE && shape.type >= PXF_U8 && shape.type <= PXF_F32 &&
           shape.channels >= 1 && shape.channels <= 4;
}

static size_t bytes_of(view_shape shape)
{
    return view_picture_pixel_bytes(&(view_picture){.shape = shape}) * (size_t)shape.width *
           (size_t)shape.height;
}

static view_picture map(view_slot *slot, view_shape shape, bool grow, bool at_once)
{
    view_picture picture = {.shape = shape}, none = {0};
    if (!is_sound(shape))
        return none;
    size_t bytes = bytes_of(shape);
    if (bytes > slot->bytes) {
        struct stat file;
        size_t machine = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
        if (bytes > machine / EXACT_SLOTS || fstat(slot->fd, &file) != 0)
            return none;
        if ((size_t)file.st_size < bytes && (!grow || ftruncate(slot->fd, (off_t)bytes) != 0))
            return none;
        void *memory = mmap(NULL, bytes, PROT_READ | (grow ? PROT_WRITE : 0),
                            MAP_SHARED | (at_once ? MAP_POPULATE : 0), slot->fd, 0);
        if (memory == MAP_FAILED)
            return none;
        unmap(slot);
        *slot = (view_slot){slot->fd, memory, bytes};
    }
    picture.pixels = slot->memory;
    return picture;
}

view_picture view_slot_read(view_slot *slot, view_shape shape)
{
    return map(slot, shape, false, false);
}

view_picture view_slot_grow(view_slot *slot, view_shape shape, bool at_once)
{
    /* One slip of a slider can make a huge picture, whose memory is given back here. */
    if (is_sound(shape) && bytes_of(shape) < slot->bytes / 2) {
        madvise(slot->memory, slot->bytes, MADV_REMOVE);
        unmap(slot);
    }
    return map(slot, shape, true, at_once);
}

pxf_image view_picture_image(const view_picture *picture)
{
    static const pxf_layout layouts[] = {PXF_GRAY, PXF_GRAY_ALPHA, PXF_RGB, PXF_RGBA};
    return (pxf_image){.data = picture->pixels,
                       .width = picture->shape.width,
                       .height = picture->shape.height,
                       .type = (pxf_type)picture->shape.type,
                       .layout = layouts[picture->shape.channels - 1]};
}

size_t view_picture_pixel_bytes(const view_picture *picture)
{
    int32_t type = picture->shape.type;
    return (size_t)picture->shape.channels * (type == PXF_U8 ? 1 : type == PXF_U16 ? 2 : 4);
}

void view_picture_histogram(const view_picture *picture, uint32_t counts[3][VIEW_BINS])
{
    view_shape shape = picture->shape;
    const uint8_t *curve = shape.linear ? view_srgb_curve() : NULL;
    size_t pixel_bytes = view_picture_pixel_bytes(picture);
    /* Odd strides, as an even one would see half of a fine pattern. */
    int32_t down = shape.height / HISTOGRAM_ROWS | 1, across = shape.width / HISTOGRAM_COLUMNS | 1;
    int32_t spread = shape.channels >= 3;
    for (int32_t y = down / 2; y < shape.height; y += down) {
        const uint8_t *row = picture->pixels + (size_t)y * (size_t)shape.width * pixel_bytes;
        for (int32_t x = across / 2; x < shape.width; x += across) {
            const uint8_t *pixel = row + (size_t)x * pixel_bytes;
            if (shape.channels % 2 == 0 && !view_code(pixel, shape.channels - 1, shape.type, NULL))
                continue;
            for (int32_t c = 0; c < 3; c++)
                counts[c][view_code(pixel, c * spread, shape.type, curve)]++;
        }
    }
}
