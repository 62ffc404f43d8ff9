/* The parts of an inventory that any video may have, whatever reads or writes it. */
#ifndef PXF_VIDEO_PARTS_H
#define PXF_VIDEO_PARTS_H

#include "video/stream.h"

/* Lists what the source's description says of the picture: colours, pixel aspect and fields. */
void pxf_frames_list_picture(pxf_video *video);

/* Whether colours are so near to sRGB's that nothing shows them otherwise without their tags. */
bool pxf_colours_are_ordinary(int32_t primaries, int32_t transfer);

/* Before a writer opens: gives it the source's parts and tags, as the change leaves them. */
void pxf_writer_inherit(pxf_frame_writer *writer);

/* Then gives notice of what the chain may not have been meant to do to HDR or to fields. */
void pxf_writer_advise(const pxf_frame_writer *writer);

/* Once it is open: lists what its samples lack of the `wanted` shape's and the source's. */
void pxf_writer_list_samples(pxf_frame_writer *writer, const pxf_image *wanted);

/* For a writer that goes through an image file's: takes over the fates that `file` gave. */
void pxf_frame_writer_adopt(pxf_frame_writer *writer, const pxf_writer *file);

#endif
