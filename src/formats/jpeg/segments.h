/* What a JPEG's APP and COM segments hold, for its reader. */
#ifndef PXF_FORMATS_JPEG_SEGMENTS_H
#define PXF_FORMATS_JPEG_SEGMENTS_H

#include "base/text.h"
#include "formats/jpeg/markers.h"

/* The signatures that start a segment's data, with the string's last zero. */
#define PXF_JPEG_JFIF "JFIF"
#define PXF_JPEG_EXIF "Exif\0"
#define PXF_JPEG_XMP "http://ns.adobe.com/xap/1.0/"
#define PXF_JPEG_EXTENDED_XMP "http://ns.adobe.com/xmp/extension/"
#define PXF_JPEG_ICC "ICC_PROFILE"
#define PXF_JPEG_MPF "MPF"
#define PXF_JPEG_GAIN_MAP "urn:iso:std:iso:ts:21496:-1"
#define PXF_JPEG_PHOTOSHOP "Photoshop 3.0"

/* After their signatures: a piece's number and their count; a GUID, a size and an offset. */
enum { PXF_JPEG_ICC_HEAD = 2, PXF_JPEG_GUID = 32, PXF_JPEG_EXTENSION_HEAD = PXF_JPEG_GUID + 8 };

/* Zeroed at first. It gathers what is cut into several segments. */
typedef struct pxf_jpeg_segments {
    uint64_t bytes; /* so far */
    pxf_text exif, photoshop;
    pxf_blob *icc_pieces, *xmp_pieces;
    size_t icc_count, xmp_count;
    pxf_blob index;    /* of the pictures after the first, from its TIFF header on */
    pxf_blob gain_map; /* the segment that announces one */
    uint32_t c2pa_box; /* the instance number that its further segments have, plus 1 */
} pxf_jpeg_segments;

pxf_status pxf_jpeg_segment_list(pxf_reader *reader, pxf_jpeg_segments *segments, int marker,
                                 pxf_blob data, pxf_error *error);

/* Puts what was gathered into the reader's metadata. More segments may follow. */
pxf_status pxf_jpeg_segments_join(pxf_reader *reader, pxf_jpeg_segments *segments,
                                  pxf_error *error);
void pxf_jpeg_segments_free(pxf_jpeg_segments *segments);

#endif
