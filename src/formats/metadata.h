/* From a source's metadata to what is true of the result, in the forms that its format has. */
#ifndef PXF_FORMATS_METADATA_H
#define PXF_FORMATS_METADATA_H

#include "formats/codec.h"

/* Fills in the writer's metadata and its inventory. Check the writer's arena for failure. */
void pxf_metadata_prepare(pxf_writer *writer, const pxf_metadata *given);

#endif
