/* Batches get their files from here, so the engine knows no file format. */
#include "engine/batch.h"

#include <pixfuse/io.h>
#include <string.h>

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
    static const pxf_option_name names[] = {{"max_pixels", NULL}, {NULL, NULL}};
    pxf_io_options options = {
        .size = sizeof options, .threads = 1, .max_pixels = max_pixels, .option_names = names};
    if (log)
        options.log = *log;
    /* An item may be read more than once, which standard input cannot. */
    const char *path = item->path && strcmp(item->path, "-") == 0 ? "./-" : item->path;
    if (!pixels)
        return describe(item, path, &options, image, error);
    return path ? pxf_image_read(path, &options, image, NULL, error)
                : pxf_image_decode(item->bytes, item->byte_count, &options, image, NULL, error);
}

pxf_status pxf_chain_batch_outputs(pxf_chain *chain, const pxf_batch *batch, pxf_image *outputs,
                                   pxf_error *error)
{
    return pxf_batch_describe(chain, batch, load_item, outputs, error);
}

pxf_status pxf_chain_run_batch(pxf_chain *chain, const pxf_batch *batch, const pxf_image *outputs,
                               pxf_error *error)
{
    return pxf_batch_run(chain, batch, load_item, outputs, error);
}
