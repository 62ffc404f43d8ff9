/* EXIF, XMP and IPTC, as they are read, edited and rebuilt. */
#include "formats/exif.h"
#include "formats/photoshop.h"
#include "formats/place.h"
#include "formats/xmp.h"
#include "fuzz.h"

/* The bytes are taken for XMP, its extension, IPTC and Photoshop's resources alike. */
static void revise_xmp(pxf_blob bytes, const pxf_revision *revision)
{
    pxf_metadata metadata = {.xmp = bytes};
    pxf_xmp_read(&metadata, revision->arena);
    pxf_photoshop_list(&metadata, bytes, revision->arena);
    pxf_inventory_add(&metadata.inventory, revision->arena,
                      (pxf_part){.kind = PXF_PART_IPTC, .data = bytes}, "IPTC");
    *revision->inventory = metadata.inventory;
    if (revision->strip_gps)
        pxf_inventory_strip_place(revision->inventory, revision->arena);
    pxf_xmp xmp;
    if (!pxf_xmp_open(&xmp, bytes, bytes.size % 7 ? (pxf_blob){0} : bytes, revision->arena) &&
        !pxf_xmp_open(&xmp, (pxf_blob){0}, (pxf_blob){0}, revision->arena))
        return;
    pxf_xmp_revise(&xmp, revision);
    pxf_xmp_adopt(&xmp, revision);
    pxf_blob extension = {0};
    char guid[33];
    fuzz_require(pxf_xmp_split(&xmp, 1000, &extension, guid).size <= 1000);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const pxf_image shape = {.width = 70000, .height = 300};
    /* A quarter turn and an enlargement, or a crop. */
    pxf_change change = {.from = {100, 200}, .to = {shape.width, shape.height}, .mapped = true};
    change.matrix = size % 2 ? (pxf_homography){{{0, 350, 0}, {-3, 0, 300}, {0, 0, 1}}}
                             : PXF_HOMOGRAPHY(1000, -5000, 2, -10);
    pxf_change_complete(&change, 1);
    pxf_arena arena = {0};
    pxf_inventory inventory = {0};
    const pxf_revision revision = {pxf_format_named("webp"),
                                   &shape,
                                   &change,
                                   (pxf_recolouring)(size % 3),
                                   size % 5 < 3,
                                   &inventory,
                                   &arena};
    pxf_metadata metadata = {.exif = {data, size}};
    pxf_exif_read(&metadata);
    fuzz_require(metadata.orientation >= 0 && metadata.orientation <= 8);
    pxf_exif_says_adobe_rgb(metadata.exif);
    pxf_exif_has_thumbnail(metadata.exif);
    pxf_exif_revise(metadata.exif, &revision);
    revise_xmp((pxf_blob){data, size}, &revision);

    pxf_ifd_file file = {.blob = metadata.exif};
    if (pxf_ifd_open(&file)) {
        pxf_ifd ifd = {.arena = &arena};
        pxf_ifd_add_description(&ifd, &file, file.first);
        pxf_ifd_file rebuilt = {.blob = pxf_ifd_blob(&ifd)};
        fuzz_require(rebuilt.blob.size == 0 || pxf_ifd_open(&rebuilt));
    }
    pxf_arena_free(&arena);
    return 0;
}
