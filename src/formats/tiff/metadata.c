/* The tags in which a TIFF is given its metadata. */
#include "formats/photoshop.h"
#include "formats/tiff/tiff.h"

static void add_bytes(pxf_ifd *ifd, pxf_tag tag, pxf_ifd_type type, pxf_text *bytes)
{
    ifd->arena->failed |= bytes->failed;
    if (bytes->length)
        pxf_ifd_add(ifd, tag, type, bytes->length + (type == PXF_IFD_ASCII),
                    pxf_arena_string(ifd->arena, bytes->data, bytes->length));
    pxf_text_free(bytes);
}

static void add_own_parts(const pxf_writer *writer, pxf_ifd *ifd)
{
    pxf_text description = {0};
    for (pxf_part *part = NULL;
         (part = pxf_inventory_next(&writer->metadata.inventory, PXF_TIFF_HOME, part));) {
        bool waived = part->code == PXF_TIFF_PLACE && writer->options.strip_gps;
        part->fate = waived ? PXF_PART_WAIVED : PXF_PART_KEPT;
        if (part->code == PXF_TIFF_DESCRIPTION)
            pxf_text_append(&description, (const char *)part->data.data, part->data.size);
        else if (!waived)
            pxf_ifd_add_all(ifd, part->data);
    }
    add_bytes(ifd, PXF_TAG_DESCRIPTION, PXF_IFD_ASCII, &description);
}

static void add_iptc_and_resources(const pxf_writer *writer, pxf_ifd *ifd)
{
    pxf_text iptc = {0};
    for (pxf_part *part = NULL;
         (part = pxf_inventory_next(&writer->metadata.inventory, NULL, part));)
        if (part->kind == PXF_PART_IPTC && part->data.size) {
            pxf_text_append(&iptc, (const char *)part->data.data, part->data.size);
            part->fate = PXF_PART_KEPT;
        }
    add_bytes(ifd, PXF_TAG_IPTC, PXF_IFD_UNDEFINED, &iptc);
    pxf_blob resources = pxf_photoshop_gather(&writer->metadata, false, ifd->arena);
    pxf_ifd_add(ifd, PXF_TAG_PHOTOSHOP, PXF_IFD_BYTE, resources.size, resources.data);
}

void pxf_tiff_add_metadata(pxf_writer *writer, pxf_ifd *ifd)
{
    const pxf_metadata *metadata = &writer->metadata;
    add_own_parts(writer, ifd);
    add_iptc_and_resources(writer, ifd);
    pxf_ifd_add_resolution(ifd, metadata);
    pxf_ifd_add(ifd, PXF_TAG_ICC, PXF_IFD_UNDEFINED, metadata->icc.size, metadata->icc.data);
    pxf_ifd_add(ifd, PXF_TAG_XMP, PXF_IFD_BYTE, metadata->xmp.size, metadata->xmp.data);
    pxf_ifd_file exif = {.blob = metadata->exif};
    if (pxf_ifd_open(&exif))
        pxf_ifd_add_description(ifd, &exif, exif.first);
    static const pxf_part_kind kinds[] = {PXF_PART_ICC, PXF_PART_XMP, PXF_PART_EXIF,
                                          PXF_PART_RESOLUTION};
    const bool written[] = {metadata->icc.size, metadata->xmp.size, metadata->exif.size,
                            metadata->dpi_x > 0};
    for (size_t i = 0; i < PXF_COUNT(kinds); i++)
        if (written[i])
            pxf_writer_kept(writer, kinds[i]);
}
