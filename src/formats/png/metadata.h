/* What a PNG's ancillary chunks hold. Those that only PNG understands are parts whose code is the
 * chunk's type. */
#ifndef PXF_FORMATS_PNG_METADATA_H
#define PXF_FORMATS_PNG_METADATA_H

#include "base/text.h"
#include "formats/codec.h"

#define PXF_PNG_TYPE(name)                                                                         \
    ((uint32_t)(name)[0] << 24 | (uint32_t)(name)[1] << 16 | (uint32_t)(name)[2] << 8 |            \
     (uint32_t)(name)[3])

#define PXF_PNG_XMP_KEY "XML:com.adobe.xmp"

/* ImageMagick's text for binary metadata: a name, a size and hexadecimal digits. */
#define PXF_PNG_PROFILE_KEY "Raw profile type "

/* The key of a part whose chunk must stay after the pixels. */
#define PXF_PNG_LATE "after the pixels"

/* gAMA and cHRM count in hundred-thousandths. */
enum { PXF_PNG_UNIT = 100000, PXF_PNG_LONGEST_KEY = 79 };

/* Zeroed at first. */
typedef struct pxf_png_notes {
    bool after_pixels;
    bool srgb;
    size_t inflated; /* bytes so far */
    /* As they are stored, which depends on the depth and the palette. */
    pxf_blob background, significant_bits;
} pxf_png_notes;

pxf_status pxf_png_list_chunk(pxf_reader *reader, pxf_png_notes *notes, const char *type,
                              pxf_blob data, pxf_error *error);

/* For tEXt, zTXt and iTXt. `foreign` tells that only a copy of the chunk would say the same. */
pxf_status pxf_png_list_text(pxf_reader *reader, pxf_png_notes *notes, const char *type,
                             pxf_blob data, bool *foreign, pxf_error *error);

/* Adds a zlib stream's bytes to `text`. False if it is damaged, or the file has had its share. */
bool pxf_png_inflate(const pxf_reader *reader, pxf_png_notes *notes, pxf_blob packed,
                     pxf_text *text);

/* How the samples are stored, where that takes less than a byte each. Zeroed means plainly. */
typedef struct pxf_png_form {
    int32_t bits;    /* of an index, or of a gray level if there is no palette */
    int32_t colours; /* in the palette */
    uint8_t palette[256][4];
} pxf_png_form;

/* Once the reader has its shape. Lists the form, and the notes as they apply to the rows. */
pxf_status pxf_png_list_notes(pxf_reader *reader, const pxf_png_notes *notes,
                              const pxf_png_form *form, pxf_error *error);

#endif
