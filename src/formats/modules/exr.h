/* What reading and writing OpenEXR share. Its files hold colour multiplied by alpha. */
#ifndef PXF_FORMATS_MODULES_EXR_H
#define PXF_FORMATS_MODULES_EXR_H

#include "formats/codec.h"

#include <openexr.h>

/* The library's user data. */
typedef struct pxf_exr_stream {
    exr_context_t context;
    pxf_input *input;
    pxf_output *output;
    pxf_error failure; /* the first since the last check */
} pxf_exr_stream;

exr_context_initializer_t pxf_exr_settings(pxf_exr_stream *stream);
pxf_status pxf_exr_check(pxf_exr_stream *stream, exr_result_t result, pxf_error *error);

extern const pxf_decoder pxf_exr_decoder;
extern const pxf_encoder pxf_exr_encoder;

#endif
