/* The entry of the WebP module. */
#include "formats/modules/webp.h"

pxf_codec pxf_module_codec(void)
{
    return (pxf_codec){&pxf_webp_decoder, &pxf_webp_encoder};
}
