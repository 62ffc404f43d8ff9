/* HEIF's crops, turns and mirrorings, in any order, as one crop and one of EXIF's orientations. */
#include "formats/modules/heif.h"

#include <math.h>

/* Encoders pad a picture to whole blocks of up to this size, and crop the padding away. */
enum { PADDING = 64 };

void pxf_heif_view_crop(pxf_heif_view *view, const uint32_t aperture[8])
{
    pxf_rect crop = view->crop;
    int32_t *starts[] = {&crop.x, &crop.y}, *sizes[] = {&crop.width, &crop.height};
    bool hides = false;
    for (size_t shown = 0; shown < 2; shown++) {
        const uint32_t *size = aperture + 2 * shown, *offset = size + 4;
        size_t stored = shown ^ view->transposed;
        if (size[1] == 0 || offset[1] == 0)
            return;
        /* The offset is from the picture's centre to the aperture's. */
        double whole = *sizes[stored], length = round((double)size[0] / size[1]);
        double start = floor((double)(int32_t)offset[0] / offset[1] + (whole - length) / 2);
        double end = fmin(start + length, whole);
        start = fmax(start, 0);
        if (end <= start)
            return;
        *starts[stored] += (int32_t)(view->mirrored[shown] ? whole - end : start);
        *sizes[stored] = (int32_t)(end - start);
        hides |= start > 0 || whole - end >= PADDING;
    }
    view->crop = crop;
    view->hides |= hides;
}

void pxf_heif_view_rotate(pxf_heif_view *view, uint32_t angle)
{
    /* A quarter turn to the left transposes, and then swaps the top with the bottom. */
    for (uint32_t i = 0; i < (angle & 3); i++) {
        bool across = view->mirrored[0];
        view->transposed = !view->transposed;
        view->mirrored[0] = view->mirrored[1];
        view->mirrored[1] = !across;
    }
}

void pxf_heif_view_mirror(pxf_heif_view *view, uint32_t axis)
{
    view->mirrored[axis & 1 ? 0 : 1] ^= true;
}

pxf_status pxf_heif_view_apply(pxf_reader *reader, const pxf_heif_view *view, int32_t bits,
                               pxf_layout layout, pxf_error *error)
{
    static const int32_t orientations[2][2] = {{1, 4}, {2, 3}};
    reader->info.metadata.orientation =
        orientations[view->mirrored[0]][view->mirrored[1]] + (view->transposed ? 4 : 0);
    reader->info.bits = bits;
    if (view->hides)
        PXF_READER_LIST(reader, (pxf_part){.kind = PXF_PART_PICTURE}, "pixels outside its crop");
    return pxf_reader_set_shape(reader, view->crop.width, view->crop.height,
                                bits > 8 ? PXF_U16 : PXF_U8, layout, error);
}
