/* EXIF and XMP, as they are read, edited and rebuilt. */
#include "formats/exif.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const pxf_image shape = {.width = 70000, .height = 300};
    pxf_arena arena = {0};
    pxf_metadata metadata = {.exif = {data, size}};
    pxf_exif_read(&metadata);
    fuzz_require(metadata.orientation >= 0 && metadata.orientation <= 8);
    fuzz_require(pxf_exif_upright(&metadata, &shape, &arena).size <= size);
    pxf_xmp_upright((pxf_blob){data, size}, &shape, &arena);

    pxf_ifd_file file = {.blob = metadata.exif};
    if (pxf_ifd_open(&file)) {
        pxf_ifd_file rebuilt = {.blob = pxf_exif_of_directory(&file, file.first, &arena)};
        fuzz_require(rebuilt.blob.size == 0 || pxf_ifd_open(&rebuilt));
    }
    pxf_arena_free(&arena);
    return 0;
}
