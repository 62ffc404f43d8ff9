/* Most camera raw files are TIFFs inside, with a small preview where a TIFF has its picture. */
#ifndef PXF_FORMATS_CAMERA_RAW_H
#define PXF_FORMATS_CAMERA_RAW_H

#include "formats/input.h"

/* Fails if a TIFF, which is made seekable, is a raw file by its content or else by its name. */
pxf_status pxf_camera_raw_refuse(pxf_input *input, pxf_error *error);

#endif
