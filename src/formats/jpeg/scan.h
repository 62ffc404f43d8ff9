/* Decodes the Huffman codes of a file's only scan in libjpeg's place, which is left to make pixels
 * of the coefficients. It is faster than libjpeg's own decoder, above all over blocks that nobody
 * wants. It still follows every code of those, since damage shows only where the scan ends. */
#ifndef PXF_FORMATS_JPEG_SCAN_H
#define PXF_FORMATS_JPEG_SCAN_H

#include "formats/jpeg/end.h"
#include "formats/jpeg/jpeg.h"

typedef struct pxf_jpeg_scan pxf_jpeg_scan;

/* After jpeg_start_decompress. NULL leaves the scan to libjpeg. Otherwise the result, which is for
 * free(), reads the input from the scan's first byte on, and fails as libjpeg does. It takes
 * `client_data`. */
pxf_jpeg_scan *pxf_jpeg_scan_take_over(j_decompress_ptr jpeg, pxf_reader *reader);

/* Of each row, only these pixels will be made. */
void pxf_jpeg_scan_narrow(pxf_jpeg_scan *scan, JDIMENSION x, JDIMENSION width);

/* Passes over the blocks that are left, and gives the input back. */
pxf_status pxf_jpeg_scan_finish(pxf_jpeg_scan *scan, pxf_jpeg_scan_end *end, pxf_error *error);

#endif
