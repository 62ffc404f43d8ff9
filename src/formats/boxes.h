/* The boxes of ISO base media files (HEIF, AVIF, MP4) and of JPEG XL's container, in memory. */
#ifndef PXF_FORMATS_BOXES_H
#define PXF_FORMATS_BOXES_H

#include "formats/bytes.h"

/* Bytes that are taken from the front. Taking too many sets `overrun`, and gives zeros. */
typedef struct pxf_box_fields {
    const uint8_t *data;
    size_t size;
    bool overrun;
} pxf_box_fields;

pxf_box_fields pxf_fields_take(pxf_box_fields *fields, uint64_t size);

/* A big-endian number of 0 to 8 bytes. */
uint64_t pxf_fields_number(pxf_box_fields *fields, int size);

/* A string with its ending zero, or "" if there is none. */
const char *pxf_fields_string(pxf_box_fields *fields);

/* Four characters and a zero, with '?' for those that cannot be printed. */
typedef struct pxf_fourcc {
    char text[5];
} pxf_fourcc;

pxf_fourcc pxf_fields_fourcc(pxf_box_fields *fields);

/* Whether it is among `list`, in which each has its four characters and a space follows. */
bool pxf_fourcc_in(pxf_fourcc code, const char *list);

enum { PXF_BOX_HEAD = 8 };

typedef struct pxf_file_box {
    pxf_fourcc type;
    const uint8_t *start; /* of its head; NULL for no box */
    pxf_box_fields body;
} pxf_file_box;

/* Takes the next box. False at the end, or if no whole box follows: then nothing is taken. */
bool pxf_box_next(pxf_box_fields *boxes, pxf_file_box *box);

/* The first box at a path of types, such as "mdia/minf"; zeroed if there is none. */
pxf_file_box pxf_box_find(pxf_box_fields boxes, const char *path);

/* Takes the head of a full box's body. `flags` may be NULL. */
int pxf_box_version(pxf_box_fields *body, uint32_t *flags);

/* What the brands in a file's first box say that it is. */
typedef struct pxf_brands {
    bool picture;  /* HEIF with a still picture, or any AVIF */
    bool av1;      /* AVIF */
    bool sequence; /* it is first of all a HEIF image sequence */
} pxf_brands;

/* So many of a file's first bytes hold the brands. */
enum { PXF_BRANDS_BYTES = 256 };

pxf_brands pxf_brands_read(const uint8_t *head, size_t length);

#endif
