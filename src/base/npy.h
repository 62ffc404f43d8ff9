/* The header of NumPy's .npy files, which hold both images and kernels' arrays. */
#ifndef PXF_BASE_NPY_H
#define PXF_BASE_NPY_H

#include "base/error.h"
#include "base/text.h"

#define PXF_NPY_MAGIC "\x93NUMPY"

enum { PXF_NPY_MAGIC_BYTES = 6, PXF_NPY_AXES = 5 };

typedef struct pxf_npy_header {
    char dtype[16]; /* such as "<f4" */
    bool fortran;
    int32_t axes; /* may be more than have lengths here */
    int64_t lengths[PXF_NPY_AXES];
} pxf_npy_header;

/* Reads the dict that follows the magic, the version and its length. Fails with PXF_ERROR_FORMAT.
 */
pxf_status pxf_npy_parse(const char *text, pxf_npy_header *header, pxf_error *error);

/* Sets the type to that of the host's numbers of this kind: 'u', 'i' or 'f'. */
void pxf_npy_set_type(pxf_npy_header *header, char kind, int32_t bytes);

/* Appends all that comes before the numbers, padded to `least` bytes or more. */
void pxf_npy_write(const pxf_npy_header *header, size_t least, pxf_text *text);

#endif
