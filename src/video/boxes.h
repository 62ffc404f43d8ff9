/* The boxes of an MP4 or MOV file that FFmpeg's demuxer passes over, such as a camera maker's. */
#ifndef PXF_VIDEO_BOXES_H
#define PXF_VIDEO_BOXES_H

#include "formats/input.h"
#include "formats/inventory.h"

/* For an input that has a size. Takes any bytes. Check the arena for failure. */
void pxf_boxes_list(const pxf_input *input, pxf_inventory *inventory, pxf_arena *arena);

#endif
