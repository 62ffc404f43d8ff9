/* pxf_chain_create lives here, above the formats, to give a chain the means to read the image files
 * that its steps name. So the engine calls no codec, but a static link of any chain includes them.
 */
#include "engine/chain.h"

#include <pixfuse/io.h>
#include <string.h>

static pxf_status load_image(const char *path, const pxf_log *log, pxf_image *image,
                             pxf_error *error)
{
    /* None of the reading options reaches the files that a chain names. */
    static const pxf_option_name no_options[] = {{NULL, NULL}};
    pxf_io_options options = {.size = sizeof options, .option_names = no_options};
    if (log)
        options.log = *log;
    /* A chain may be read more than once, which standard input cannot. */
    return pxf_image_read(strcmp(path, "-") == 0 ? "./-" : path, &options, image, NULL, error);
}

pxf_status pxf_chain_create(pxf_device *device, const char *text, const pxf_chain_options *options,
                            pxf_chain **chain, pxf_error *error)
{
    return pxf_chain_open(device, text, options, load_image, chain, error);
}
