#include "formats/metadata.h"

#include "formats/colour.h"
#include "formats/exif.h"
#include "formats/place.h"
#include "formats/xmp.h"

/* What a JPEG's segment holds after the name of XMP's namespace. */
enum { MAX_JPEG_XMP = 65502 };

/* XMP that cannot be read cannot be mended, so it goes on only where nothing could be false. */
static pxf_blob pass_unread_xmp(const pxf_metadata *given, const pxf_revision *revision)
{
    bool untouched = !(revision->change->kinds & PXF_CHANGE_GEOMETRY) && !revision->strip_gps;
    return untouched ? given->xmp : (pxf_blob){0};
}

static void prepare_xmp(pxf_metadata *written, const pxf_metadata *given,
                        const pxf_revision *revision)
{
    pxf_xmp xmp;
    if (given->xmp.size == 0 && !pxf_xmp_is_wanted(revision))
        return;
    if (!pxf_xmp_open(&xmp, given->xmp, given->xmp_extension, revision->arena)) {
        if (given->xmp_extension.size > 0)
            pxf_inventory_add(revision->inventory, revision->arena,
                              (pxf_part){.kind = PXF_PART_UNKNOWN}, "damaged Extended XMP");
        if (!pxf_xmp_open(&xmp, given->xmp, (pxf_blob){0}, revision->arena)) {
            written->xmp = pass_unread_xmp(given, revision);
            return;
        }
    }
    pxf_xmp_revise(&xmp, revision);
    pxf_xmp_adopt(&xmp, revision);
    written->xmp = xmp.edited ? pxf_xmp_write(&xmp) : given->xmp;
    if (revision->format->extended_xmp && written->xmp.size > MAX_JPEG_XMP)
        written->xmp =
            pxf_xmp_split(&xmp, MAX_JPEG_XMP, &written->xmp_extension, written->xmp_guid);
}

void pxf_metadata_prepare(pxf_writer *writer, const pxf_metadata *given)
{
    const pxf_writer_options *options = &writer->options;
    pxf_metadata *written = &writer->metadata;
    pxf_arena *arena = &writer->arena;
    written->inventory =
        pxf_inventory_inherit(&given->inventory, &options->change, options->strip, arena);
    /* To strip everything is to strip the place too, also from an embedded clip. */
    if (options->strip || options->strip_gps)
        pxf_inventory_strip_place(&written->inventory, arena);
    if (options->strip)
        return;
    const pxf_revision revision = {.format = writer->format,
                                   .shape = &writer->shape,
                                   .change = &options->change,
                                   .colours = pxf_colour_tags_write(writer, given),
                                   .strip_gps = options->strip_gps,
                                   .inventory = &written->inventory,
                                   .arena = arena};
    bool turned = options->change.kinds & PXF_CHANGE_AXES;
    written->dpi_x = turned ? given->dpi_y : given->dpi_x;
    written->dpi_y = turned ? given->dpi_x : given->dpi_y;
    if (writer->format->exif)
        written->exif = pxf_exif_revise(given->exif, &revision);
    if (writer->format->dpi_in_exif)
        written->exif = pxf_exif_with_resolution(written, arena);
    if (writer->format->xmp)
        prepare_xmp(written, given, &revision);
}
