/* The entry of the GIF module. */
#include "formats/modules/gif.h"

pxf_codec pxf_module_codec(void)
{
    return (pxf_codec){&pxf_gif_decoder, &pxf_gif_encoder};
}
