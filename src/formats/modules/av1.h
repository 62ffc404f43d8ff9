/* What only AV1's own headers tell. */
#ifndef PXF_FORMATS_MODULES_AV1_H
#define PXF_FORMATS_MODULES_AV1_H

#include "formats/format.h"

/* Whether the data begins with a frame whose header says that it is lossless. */
bool pxf_av1_is_lossless(pxf_blob data);

#endif
