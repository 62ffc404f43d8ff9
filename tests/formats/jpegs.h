/* JPEG files of every kind, and their pixels, by libjpeg alone. They last until the program ends.
 */
#ifndef TEST_JPEGS_H
#define TEST_JPEGS_H

#include "formats/blob.h"

#include <stdio.h>

/* It needs stdio.h first. */
#include <jpeglib.h>

typedef struct jpeg_recipe {
    J_COLOR_SPACE space;
    int across, down; /* luma's sampling */
    int quality, restart_interval;
    bool optimised, progressive, arithmetic;
    bool coarse;   /* a progressive file's last scans are left out */
    bool separate; /* each component has a scan of its own */
} jpeg_recipe;

pxf_blob make_jpeg(jpeg_recipe how, int width, int height);

/* Packed rows, at 1 / `shrink` of the size. False if libjpeg fails or warns. */
bool decode_by_libjpeg(pxf_blob file, int shrink, uint8_t *pixels, size_t size);

#endif
