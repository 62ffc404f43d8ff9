/* Colour tables in the .cube format, of Adobe and of DaVinci Resolve. */
#ifndef PXF_FILTERS_CUBE_H
#define PXF_FILTERS_CUBE_H

#include "base/arena.h"
#include "base/error.h"

typedef struct pxf_cube_table {
    int32_t size;  /* entries along each axis; 0 if the file has no such table */
    int32_t count; /* entries in each channel; in three dimensions, red varies fastest */
    double low[3], high[3];
    float *channel[3];
} pxf_cube_table;

/* A file may hold both; then the curves come first. */
typedef struct pxf_cube {
    pxf_cube_table curves, lattice;
} pxf_cube;

/* The bytes need no closing NUL. A damaged file is PXF_ERROR_FORMAT, with `name` and a line. */
pxf_status pxf_cube_parse(const char *bytes, size_t length, const char *name, pxf_arena *arena,
                          pxf_cube *cube, pxf_error *error);

#endif
