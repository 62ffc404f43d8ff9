/* TIFFs that are spelled out tag by tag. Names are of files in the program's temporary folder. */
#ifndef TEST_TIFFS_H
#define TEST_TIFFS_H

#include "formats/ifd.h"
#include "job/jobs.h"

enum { BITS = 258, PHOTOMETRIC = 262, SAMPLES = 277, PLANAR = 284, EXTRA = 338, FORMAT = 339 };

typedef struct tiff_tag {
    uint16_t tag;
    pxf_ifd_type type;
    size_t count;
    const void *values;
} tiff_tag;

#define VALUES(tag, type, element, ...)                                                            \
    ((tiff_tag){tag, type, sizeof((element[]){__VA_ARGS__}) / sizeof(element),                     \
                (element[]){__VA_ARGS__}})
#define SHORTS(tag, ...) VALUES(tag, PXF_IFD_SHORT, uint16_t, __VA_ARGS__)
#define LONGS(tag, ...) VALUES(tag, PXF_IFD_LONG, uint32_t, __VA_ARGS__)
#define DOUBLES(tag, ...) VALUES(tag, PXF_IFD_DOUBLE, double, __VA_ARGS__)
#define FRACTION(tag, whole) ((tiff_tag){tag, PXF_IFD_RATIONAL, 1, (uint32_t[]){whole, 1}})
#define TEXT(tag, text) ((tiff_tag){tag, PXF_IFD_ASCII, sizeof(text), text})
#define TAGS(...) ((const tiff_tag[]){__VA_ARGS__, {0}})

/* One uncompressed strip, or one for each plane. With NULL `pixels` it is 8-bit black. */
typedef struct tiff_page {
    uint32_t width, height;
    const tiff_tag *tags;
    const void *pixels;
    size_t size;
    uint32_t planes;
    bool below; /* it is a SubIFD of the page before, rather than the next page */
} tiff_page;

/* `second` may be NULL. Skips the test if this build cannot read TIFF. */
void tiff_write(const char *name, tiff_page first, const tiff_page *second);

/* The values of a tag in the first directory, ending with a zero byte; NULL if it is missing. */
const void *tiff_values(const char *name, uint16_t tag);
double tiff_value(const char *name, uint16_t tag);

/* The bytes of a .npy file after its header. */
pxf_blob npy_samples(const char *name);

#endif
