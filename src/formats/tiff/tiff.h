/* TIFF's metadata. It needs no libtiff, which only decodes the pixels.
 *
 * A part that is at home in TIFF has one of three kinds of data, which its `code` tells. */
#ifndef PXF_FORMATS_TIFF_H
#define PXF_FORMATS_TIFF_H

#include "formats/codec.h"
#include "formats/ifd.h"

#define PXF_TIFF_HOME "tiff"

enum {
    PXF_TIFF_TAGS,        /* a small TIFF, whose one directory has the tags */
    PXF_TIFF_PLACE,       /* the same, for tags that tell a place on Earth */
    PXF_TIFF_DESCRIPTION, /* text; the description is all such parts, joined */
};

/* The directory that is being read. */
typedef struct pxf_tiff_page {
    pxf_reader *reader;
    pxf_ifd_file file;
    uint64_t directory;
} pxf_tiff_page;

/* --- tiff_tags.c --- */

/* Puts the directory's tags into the reader's metadata and inventory. */
void pxf_tiff_list_tags(const pxf_tiff_page *page);

/* A copy of those of the tags that the directory has, as a small TIFF. The list ends with 0. */
pxf_blob pxf_tiff_gather(const pxf_tiff_page *page, const uint16_t *tags);

/* The text of a tag, in the reader's memory; NULL if there is none. */
const char *pxf_tiff_text(const pxf_tiff_page *page, uint16_t tag);

/* --- tiff_description.c --- */

typedef enum pxf_tiff_description {
    PXF_TIFF_FOR_PEOPLE,
    PXF_TIFF_FOR_PROGRAMS,
    PXF_TIFF_CALIBRATED, /* for programs, and it makes the resolution a measurement */
} pxf_tiff_description;

/* Lists the description if it is for programs. */
pxf_tiff_description pxf_tiff_list_description(const pxf_tiff_page *page);

/* For a file that says it is a stack of so many images: lists those that have no directory. */
void pxf_tiff_list_stack(const pxf_tiff_page *page, double images);

/* --- tiff_xml.c: the `update` of OME's description, and of GDAL's tag --- */

bool pxf_tiff_update_ome(pxf_part *part, const pxf_change *change, pxf_arena *arena);
bool pxf_tiff_update_gdal(pxf_part *part, const pxf_change *change, pxf_arena *arena);

/* --- geotiff.c --- */

bool pxf_geotiff_has_tag(uint16_t tag);
void pxf_geotiff_list(const pxf_tiff_page *page);

/* --- tiff_metadata.c --- */

/* Adds the writer's metadata and every part that TIFF can hold, and marks them. */
void pxf_tiff_add_metadata(pxf_writer *writer, pxf_ifd *ifd);

#endif
