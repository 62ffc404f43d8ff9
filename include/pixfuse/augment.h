/* Masks, boxes and points that go where a chain takes its images' pixels.
 *
 * They follow the geometry on the way from the input to the wanted picture. Pictures that are laid
 * over that one have no say. Where the way starts from another image, or leads through `kernel`,
 * `stack` or `merge`, the calls fail with PXF_ERROR_CHAIN. Give each call the seed, the indices and
 * the values that the images get. */
#ifndef PIXFUSE_AUGMENT_H
#define PIXFUSE_AUGMENT_H

#include <pixfuse/batch.h>

/* Makes a chain, usually a clone, one for masks. It then leaves out all steps but the geometry, and
 * copies the nearest pixel, so it mixes no labels. No channel weighs another: 32-bit labels may be
 * given as RGBA of PXF_U8, and 64-bit ones as RGBA of PXF_U16.
 *
 * `fill` is what each channel gets where no pixel lands, as a sample of the mask's type; NULL for
 * zeros. Bands all get the first. Call again to change it. Give a mask an output of its own type,
 * or for PXF_U8 one of PXF_U16, in which its labels keep their numbers.
 *
 * With a `file_layout` of PXF_GRAY, a batch reads the indices of a PNG or TIFF that has a palette,
 * and refuses other files that have colour or transparency. */
PXF_API pxf_status pxf_chain_keep_geometry(pxf_chain *chain, const double fill[4],
                                           pxf_error *error);

/* Coordinates are at pixel edges: the top left corner is 0, 0, and the centre of the first pixel
 * 0.5, 0.5. Those of a file are of the upright picture. */
typedef struct pxf_box {
    double x0, y0, x1, y1;
} pxf_box;

typedef struct pxf_point {
    double x, y;
} pxf_point;

/* Where one item's pixels go. */
typedef struct pxf_geometry {
    /* The caller sets these, and the call changes what they point at. Any may be NULL. */
    pxf_box *boxes; /* each becomes the bounds of what is left of it, and has no area if none is */
    bool *boxes_kept;
    size_t box_count;
    pxf_point *points; /* each is moved, even out of the picture */
    bool *points_kept; /* whether no step has cut it off */
    size_t point_count;
    /* The call sets these; to zero for an item that is skipped. */
    double matrix[3][3]; /* takes the column (x, y, 1) of the source to the result */
    int32_t source_width, source_height, width, height;
} pxf_geometry;

/* Fills in one of `geometries` for each item. It reads only the headers of files, and no pixels. */
PXF_API pxf_status pxf_chain_locate(pxf_chain *chain, const pxf_batch *batch,
                                    pxf_geometry *geometries, pxf_error *error);

#endif
