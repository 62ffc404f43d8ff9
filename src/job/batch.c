/* Batches get their files from here, so the engine knows no file format. */
#include "engine/batch.h"

#include "engine/steps.h"
#include "formats/input.h"
#include "formats/jpeg/baseline.h"
#include "job/labels.h"
#include "job/read.h"

#include <pixfuse/io.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A larger file is not worth holding whole. */
enum { MOST_JPEG_BYTES = 64 << 20 };

static pxf_io_options options_for(uint64_t max_pixels, const pxf_log *log)
{
    static const pxf_option_name names[] = {{"max_pixels", NULL}, {NULL, NULL}};
    return (pxf_io_options){.size = sizeof(pxf_io_options),
                            .threads = 1,
                            .max_pixels = max_pixels,
                            .log = log ? *log : (pxf_log){0},
                            .option_names = names};
}

/* An item may be read more than once, which standard input cannot. */
static const char *path_of(const pxf_item *item)
{
    return item->path && strcmp(item->path, "-") == 0 ? "./-" : item->path;
}

static pxf_status describe(const pxf_item *item, const char *path, const pxf_io_options *options,
                           pxf_image *shape, pxf_error *error)
{
    pxf_file_summary summary;
    PXF_TRY(path ? pxf_file_describe(path, options, &summary, error)
                 : pxf_bytes_describe(item->bytes, item->byte_count, options, &summary, error));
    if (summary.kind != PXF_FILE_IMAGE)
        return pxf_fail(error, PXF_ERROR_FORMAT, "%s is not an image of a known format",
                        path ? path : "the file in memory");
    *shape = summary.shape;
    return PXF_OK;
}

static pxf_status load_item(const pxf_item *item, bool pixels, uint64_t max_pixels,
                            const pxf_log *log, pxf_image *image, pxf_error *error)
{
    const pxf_io_options options = options_for(max_pixels, log);
    const char *path = path_of(item);
    if (!pixels)
        return describe(item, path, &options, image, error);
    return path ? pxf_image_read(path, &options, image, NULL, error)
                : pxf_image_decode(item->bytes, item->byte_count, &options, image, NULL, error);
}

static pxf_status load_part(const pxf_item *item, pxf_needs_query query, uint64_t max_pixels,
                            const pxf_log *log, pxf_image *image, pxf_error *error)
{
    const pxf_io_options options = options_for(max_pixels, log);
    return pxf_image_read_part(path_of(item), (pxf_blob){item->bytes, item->byte_count}, query,
                               &options, image, error);
}

/* The whole of a regular file that starts as a JPEG does, for free(); else NULL. */
static uint8_t *read_if_jpeg(const char *path, size_t *size)
{
    struct stat found;
    pxf_input *input;
    if (stat(path, &found) != 0 || !S_ISREG(found.st_mode) || found.st_size > MOST_JPEG_BYTES ||
        pxf_input_open(path, &input, NULL) != PXF_OK)
        return NULL;
    pxf_blob head;
    uint8_t *bytes = NULL;
    *size = (size_t)found.st_size;
    if (pxf_input_peek(input, 2, &head.data, &head.size, NULL) == PXF_OK &&
        pxf_blob_starts(head, PXF_BLOB("\xff\xd8")) && (bytes = malloc(*size)) &&
        pxf_input_read(input, bytes, *size, NULL) != PXF_OK) {
        free(bytes);
        bytes = NULL;
    }
    pxf_input_close(input);
    return bytes;
}

static bool check_jpeg(const pxf_item *item, uint64_t max_pixels, const pxf_log *log,
                       pxf_sound_jpeg *jpeg)
{
    const pxf_io_options options = options_for(max_pixels, log);
    const char *path = path_of(item);
    pxf_blob whole = {item->bytes, item->byte_count};
    uint8_t *allocation = path ? read_if_jpeg(path, &whole.size) : NULL;
    if (path)
        whole.data = allocation;
    pxf_blob picture = whole;
    pxf_image planes;
    pxf_file_summary summary;
    /* The reader judges the metadata and the limit on pixels, as it would on the way to them. */
    if (!whole.data || whole.size > MOST_JPEG_BYTES ||
        !pxf_jpeg_is_sound_baseline(&picture, &planes) ||
        PXF_MAX(planes.width, planes.height) > PXF_JPEG_MOST_SIDE ||
        (path ? pxf_file_describe(path, &options, &summary, NULL)
              : pxf_bytes_describe(whole.data, whole.size, &options, &summary, NULL)) != PXF_OK ||
        summary.pages > 1) {
        free(allocation);
        return false;
    }
    *jpeg = (pxf_sound_jpeg){{picture.data, picture.size, planes}, summary.orientation, allocation};
    return true;
}

static const pxf_item_loader loader = {load_item, check_jpeg, load_part};

static pxf_status load_labels(const pxf_item *item, bool pixels, uint64_t max_pixels,
                              const pxf_log *log, pxf_image *image, pxf_error *error)
{
    const pxf_io_options options = options_for(max_pixels, log);
    return pxf_labels_read(path_of(item), item->bytes, item->byte_count, pixels, &options, image,
                           error);
}

static const pxf_item_loader *loader_for(const pxf_chain *chain, const pxf_batch *batch)
{
    static const pxf_item_loader label_loader = {.load = load_labels};
    pxf_batch known;
    const bool labels = chain && pxf_chain_is_for_masks(chain) &&
                        pxf_options_read(&known, sizeof known, batch, NULL) == PXF_OK &&
                        known.file_layout == PXF_GRAY;
    return labels ? &label_loader : &loader;
}

pxf_status pxf_chain_locate(pxf_chain *chain, const pxf_batch *batch, pxf_geometry *geometries,
                            pxf_error *error)
{
    return pxf_batch_locate(chain, batch, &loader, geometries, error);
}

pxf_status pxf_chain_batch_outputs(pxf_chain *chain, const pxf_batch *batch, pxf_image *outputs,
                                   pxf_error *error)
{
    return pxf_batch_describe(chain, batch, loader_for(chain, batch), outputs, error);
}

pxf_status pxf_chain_run_batch(pxf_chain *chain, const pxf_batch *batch, const pxf_image *outputs,
                               pxf_error *error)
{
    return pxf_batch_run(chain, batch, loader_for(chain, batch), outputs, error);
}
