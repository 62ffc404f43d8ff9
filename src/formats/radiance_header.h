/* The lines of text that start a Radiance picture. */
#ifndef PXF_FORMATS_RADIANCE_HEADER_H
#define PXF_FORMATS_RADIANCE_HEADER_H

#include "formats/codec.h"

/* Up to the empty line before the size. */
pxf_status pxf_radiance_read_header(pxf_reader *reader, pxf_error *error);

/* With the size. */
pxf_status pxf_radiance_write_header(pxf_writer *writer, pxf_error *error);

#endif
