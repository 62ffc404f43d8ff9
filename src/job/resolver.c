/* pxf_chain_create lives here, above the formats, to give a chain the means to read the image files
 * that its steps name. So the engine calls no codec, but a static link of any chain includes them.
 */
#include "engine/chain.h"
#include "job/read.h"
#include "job/recolour.h"

#include <string.h>

static pxf_status load_image(const char *path, const pxf_log *log, pxf_image *image,
                             pxf_colour_space **space, pxf_error *error)
{
    /* None of the reading options reaches the files that a chain names. */
    static const pxf_option_name no_options[] = {{NULL, NULL}};
    pxf_io_options options = {.size = sizeof options, .option_names = no_options};
    if (log)
        options.log = *log;
    /* A chain may be read more than once, which standard input cannot. */
    return pxf_image_read_with_space(strcmp(path, "-") == 0 ? "./-" : path, &options, image, space,
                                     error);
}

pxf_status pxf_chain_create(pxf_device *device, const char *text, const pxf_chain_options *options,
                            pxf_chain **chain, pxf_error *error)
{
    static const pxf_image_loader loader = {load_image, pxf_image_recolour};
    return pxf_chain_open(device, text, options, &loader, chain, error);
}

pxf_status pxf_chain_bind_file(pxf_chain *chain, const char *name, const char *path,
                               const pxf_io_options *options, pxf_error *error)
{
    if (!chain || !name || !path)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "pxf_chain_bind_file needs a chain, a name and a path");
    pxf_image image;
    pxf_colour_space *space = NULL;
    PXF_TRY(pxf_image_read_with_space(path, options, &image, &space, error));
    return pxf_chain_bind_read(chain, name, path, &image, space, error);
}
