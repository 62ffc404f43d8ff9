/* Picture formats that we know of but cannot read. A file in one counts as an image, so that it is
 * refused by name rather than passed over. */
#ifndef PXF_FORMATS_FOREIGN_H
#define PXF_FORMATS_FOREIGN_H

#include "base/error.h"

/* The signatures lie within so many bytes. */
enum { PXF_FOREIGN_HEAD_BYTES = 512 };

/* The format's name for people, such as "JPEG 2000", or NULL. */
const char *pxf_foreign_by_signature(const uint8_t *head, size_t length);
const char *pxf_foreign_by_extension(const char *path);

/* Fails in the name of such a format. */
pxf_status pxf_foreign_refuse(const char *name, pxf_error *error);

#endif
