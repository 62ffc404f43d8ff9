/* What reading and writing JPEG share. */
#ifndef PXF_FORMATS_JPEG_H
#define PXF_FORMATS_JPEG_H

#include "formats/codec.h"

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include <jerror.h>

/* What starts an APP1 segment, with the string's last zero. */
#define PXF_JPEG_EXIF "Exif\0"
#define PXF_JPEG_XMP "http://ns.adobe.com/xap/1.0/"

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

#endif
