#include "formats/exif.h"

#include "formats/bytes.h"

void pxf_exif_read_directory(const pxf_ifd_file *file, uint64_t directory, pxf_metadata *metadata)
{
    double orientation = pxf_ifd_value(file, directory, PXF_TAG_ORIENTATION);
    if (metadata->orientation == 0 && orientation <= 8)
        metadata->orientation = (int32_t)orientation;
    double unit = pxf_ifd_value(file, directory, PXF_TAG_RESOLUTION_UNIT);
    if (metadata->dpi_x == 0 && unit != 1) {
        double to_inches = unit == 3 ? 2.54 : 1;
        metadata->dpi_x = to_inches * pxf_ifd_value(file, directory, PXF_TAG_RESOLUTION_X);
        metadata->dpi_y = to_inches * pxf_ifd_value(file, directory, PXF_TAG_RESOLUTION_Y);
    }
}

void pxf_exif_read(pxf_metadata *metadata)
{
    /* Some programs write JPEG's prefix into other formats too. */
    if (metadata->exif.size >= 6 && memcmp(metadata->exif.data, "Exif\0\0", 6) == 0)
        metadata->exif = (pxf_blob){metadata->exif.data + 6, metadata->exif.size - 6};
    pxf_ifd_file file = {.blob = metadata->exif};
    if (!pxf_ifd_open(&file)) {
        metadata->exif = (pxf_blob){0};
        return;
    }
    pxf_exif_read_directory(&file, file.first, metadata);
}

pxf_blob pxf_exif_with_resolution(const pxf_metadata *metadata, pxf_arena *arena)
{
    pxf_ifd_file file = {.blob = metadata->exif};
    bool exists = pxf_ifd_open(&file);
    if (metadata->dpi_x == 0 ||
        (exists && pxf_ifd_value(&file, file.first, PXF_TAG_RESOLUTION_X) > 0))
        return metadata->exif;
    pxf_ifd ifd = {.arena = arena};
    pxf_ifd_add_resolution(&ifd, metadata);
    if (exists)
        pxf_ifd_add_description(&ifd, &file, file.first);
    return pxf_ifd_blob(&ifd);
}
