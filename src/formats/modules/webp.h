/* The two halves of the WebP module. libwebp works on whole pictures. */
#ifndef PXF_FORMATS_MODULES_WEBP_H
#define PXF_FORMATS_MODULES_WEBP_H

#include "formats/codec.h"

extern const pxf_decoder pxf_webp_decoder;
extern const pxf_encoder pxf_webp_encoder;

#endif
