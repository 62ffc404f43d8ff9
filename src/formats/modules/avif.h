/* AVIF, by libavif. */
#ifndef PXF_FORMATS_MODULES_AVIF_H
#define PXF_FORMATS_MODULES_AVIF_H

#include "formats/codec.h"

#include <avif/avif.h>

extern const pxf_decoder pxf_avif_decoder;
extern const pxf_encoder pxf_avif_encoder;

#endif
