/* What reading and writing JPEG share. */
#ifndef PXF_FORMATS_JPEG_H
#define PXF_FORMATS_JPEG_H

#include "formats/codec.h"

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include <jerror.h>

/* libjpeg's failures jump to `escape`, with `status` and `error` set. */
typedef struct pxf_jpeg_errors {
    struct jpeg_error_mgr manager;
    jmp_buf escape;
    pxf_status status;
    pxf_error *error;
} pxf_jpeg_errors;

struct jpeg_error_mgr *pxf_jpeg_errors_init(pxf_jpeg_errors *errors, pxf_error *error);

/* Jumps unless `status` is PXF_OK. */
void pxf_jpeg_check(pxf_jpeg_errors *errors, pxf_status status);

/* The pixels that a writer codes as one: a block of chroma, and the luma that it covers. */
pxf_rect pxf_jpeg_unit(const pxf_writer *writer);

/* For `height` rows. The stream gets no segments, since the file has been started. */
void pxf_jpeg_configure(j_compress_ptr jpeg, const pxf_writer *writer, int32_t height);
void pxf_jpeg_write_strip(j_compress_ptr jpeg, const pxf_strip *strip);

#endif
