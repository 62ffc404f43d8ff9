/* Our own reading of HEIF's boxes and AV1's headers, without the libraries that decode. */
#include "formats/modules/heif.h"
#include "formats/modules/av1.h"
#include "fuzz.h"

static pxf_status read_all(pxf_reader *reader, pxf_heif *file, pxf_error *error)
{
    PXF_TRY(pxf_heif_parse(reader, file, error));
    pxf_heif_sequence sequence = pxf_heif_find_sequence(file);
    PXF_TRY(pxf_heif_choose_page(reader, file, sequence.exists, error));
    pxf_heif_set_tracks_aside(reader, file, sequence.exists);
    if (file->page)
        fuzz_require(pxf_heif_coded_item(file) != NULL);
    return pxf_heif_list_parts(reader, file, sequence.exists, error);
}

static void crop(const uint8_t *data, size_t size)
{
    pxf_box_fields fields = {data, size, false};
    pxf_heif_view view = {.crop = {0, 0, 100, 70}};
    uint32_t aperture[8];
    for (size_t i = 0; i < PXF_COUNT(aperture); i++)
        aperture[i] = (uint32_t)pxf_fields_number(&fields, 4);
    pxf_heif_view_rotate(&view, (uint32_t)size);
    pxf_heif_view_crop(&view, aperture);
    pxf_rect part = view.crop;
    fuzz_require(part.x >= 0 && part.width > 0 && part.x + part.width <= 100);
    fuzz_require(part.y >= 0 && part.height > 0 && part.y + part.height <= 70);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    pxf_brands_read(data, size);
    pxf_av1_is_lossless((pxf_blob){data, size});
    crop(data, size);
    pxf_budget budget = {.limit = 16 << 20};
    /* The length picks the page. */
    pxf_reader reader = {.options = {.page = size % 4 == 3, .budget = &budget}, .name = "input"};
    pxf_heif file = {.bytes = malloc(PXF_MAX(size, 1)), .size = size};
    fuzz_require(file.bytes != NULL);
    memcpy(file.bytes, data, size);
    pxf_error error = {0};
    fuzz_succeeded(read_all(&reader, &file, &error), &error);
    pxf_arena_free(&reader.arena);
    free(file.bytes);
    return 0;
}
