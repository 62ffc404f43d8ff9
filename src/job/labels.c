#include "job/labels.h"

#include "formats/png/metadata.h"
#include "job/read.h"

#include <assert.h>
#include <string.h>

static bool has_png_palette(const pxf_job_source *source)
{
    const pxf_inventory *inventory = &pxf_reader_info(source->reader)->metadata.inventory;
    for (pxf_part *part = NULL; (part = pxf_inventory_next_kept(inventory, "png", part));)
        if (part->code == PXF_PNG_TYPE("PLTE"))
            return true;
    return false;
}

/* Has the file give the numbers that it stores: a TIFF as its words, and a PNG's indices as grays.
 * One bit without a palette stays black and white. */
static pxf_status ask_for_numbers(pxf_job_source *source, pxf_error *error)
{
    const pxf_file_info *info = pxf_reader_info(source->reader);
    const pxf_file_coding *coding = &info->coding;
    const bool whole = coding->bits && coding->kind != PXF_NUMBER_REAL;
    if (whole && (coding->bits > 16 || coding->kind == PXF_NUMBER_SIGNED))
        return pxf_fail(error, PXF_ERROR_FORMAT,
                        "%s has %d-bit %slabels, and a mask's file may have unsigned ones of up to "
                        "16 bits: give the mask as an array",
                        source->name, coding->bits,
                        coding->kind == PXF_NUMBER_SIGNED ? "signed " : "");
    if (whole && coding->samples == 1 && !coding->converted &&
        (coding->palette || coding->bits > 1)) {
        pxf_reader_set_form(source->reader, PXF_ROWS_WORDS, false);
        source->image = info->shape;
    }
    if (has_png_palette(source)) {
        uint8_t ramp[256][4];
        for (int i = 0; i < 256; i++)
            memset(ramp[i], i, sizeof ramp[i]);
        pxf_reader_replace_palette(source->reader, ramp[0]);
    }
    return PXF_OK;
}

/* Returns what the grays leave out of the picture, or NULL. */
static const char *copy_grays(const pxf_image *picture, const pxf_image *labels, bool indexed)
{
    const pxf_layout_info *layout = pxf_layout_describe(picture->layout);
    const size_t bytes = (size_t)pxf_type_bytes(picture->type),
                 pixel = bytes * (size_t)layout->samples;
    uint8_t opaque[sizeof(float)] = {0xff, 0xff};
    if (pxf_type_is_float(picture->type))
        memcpy(opaque, &(float){1}, sizeof opaque);
    assert(bytes <= sizeof opaque);
    uint8_t coloured = 0, clear = 0;
    for (int32_t y = 0; y < picture->height; y++) {
        const uint8_t *from = (const uint8_t *)picture->data + y * picture->stride;
        uint8_t *to = (uint8_t *)labels->data + y * labels->stride;
        for (int32_t x = 0; x < picture->width; x++, from += pixel)
            for (size_t i = 0; i < bytes; i++) {
                *to++ = from[i];
                if (layout->colours == 3)
                    coloured |= (from[i] ^ from[bytes + i]) | (from[i] ^ from[2 * bytes + i]);
                if (layout->alpha && !indexed)
                    clear |= from[pixel - bytes + i] ^ opaque[i];
            }
    }
    return coloured ? "colours" : clear ? "transparency" : NULL;
}

static pxf_status read_labels(pxf_job_source *source, const pxf_io_options *settings,
                              pxf_image *labels, pxf_error *error)
{
    pxf_image picture;
    PXF_TRY(pxf_source_read_whole(source, settings, &picture, NULL, error));
    if (picture.layout == PXF_GRAY) {
        *labels = picture;
        return PXF_OK;
    }
    pxf_status status = pxf_image_create(NULL, PXF_ON_HOST, labels, error);
    const char *lost =
        status == PXF_OK ? copy_grays(&picture, labels, has_png_palette(source)) : NULL;
    if (lost) {
        pxf_image_destroy(labels);
        status = pxf_fail(error, PXF_ERROR_FORMAT,
                          "%s has %s, which one channel of labels cannot hold: give the mask as an "
                          "array, or save it as gray or as a PNG with a palette",
                          source->name, lost);
    }
    pxf_image_destroy(&picture);
    return status;
}

static pxf_status open_labels(pxf_job_source *source, const char *path, const void *bytes,
                              size_t size, const pxf_io_options *settings, pxf_error *error)
{
    pxf_file_kind kind;
    PXF_TRY(path ? pxf_source_open(source, path, &kind, error)
                 : pxf_source_open_memory(source, bytes, size, &kind, error));
    if (kind == PXF_FILE_VIDEO)
        return pxf_fail(error, PXF_ERROR_FORMAT, "%s: a video, not a mask", source->name);
    PXF_TRY(pxf_source_start(source, settings, false, error));
    return ask_for_numbers(source, error);
}

pxf_status pxf_labels_read(const char *path, const void *bytes, size_t size, bool pixels,
                           const pxf_io_options *options, pxf_image *labels, pxf_error *error)
{
    pxf_io_options settings;
    PXF_TRY(pxf_settings_read(options, &settings, error));
    pxf_job_source source = {0};
    pxf_status status = open_labels(&source, path, bytes, size, &settings, error);
    if (status == PXF_OK) {
        const pxf_image upright = pxf_orientation_shape(source.orientation, source.image);
        *labels = (pxf_image){.width = upright.width,
                              .height = upright.height,
                              .type = upright.type,
                              .layout = PXF_GRAY};
    }
    if (status == PXF_OK && pixels)
        status = read_labels(&source, &settings, labels, error);
    pxf_source_close(&source);
    return status;
}
