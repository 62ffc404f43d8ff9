/* Opening any destination of frames. */
#ifndef PXF_VIDEO_SINK_H
#define PXF_VIDEO_SINK_H

#include "video/fitter.h"

struct pxf_video_sink {
    pxf_frame_writer writer;
    int64_t frames;
    bool closed; /* finished, or failed */
    /* For pxf_video_sink_write, which converts what is not in the writer's shape. */
    pxf_image shape;
    pxf_fitter fitter;
    pxf_image converted;
};

/* Sets the writer's names and options, and finds its container or still format. Opens nothing. */
pxf_status pxf_sink_create(const char *path, const pxf_video_sink_options *options,
                           pxf_video_sink **sink, pxf_error *error);

/* Opens the output, for frames that are upright unless pxf_writer_rotates. The writer's
 * `encoding` must have the change by now. */
pxf_status pxf_sink_start(pxf_video_sink *sink, const pxf_image *wanted, pxf_error *error);

/* A frame that a fitter made for this sink's writer. */
pxf_status pxf_sink_put(pxf_video_sink *sink, const pxf_frame *frame, pxf_error *error);

/* Writes the rest, after which the writer's inventory is final. Nothing is replaced yet. */
pxf_status pxf_sink_complete(pxf_video_sink *sink, bool whole, pxf_error *error);

/* Unless `whole`, an older file stays, and the result is NAME.partial.EXT, with a notice. */
pxf_status pxf_sink_commit(pxf_video_sink *sink, bool whole, pxf_error *error);

/* Whether frames stay as they are stored, under a copy of the source's rotation tag. */
bool pxf_writer_rotates(const pxf_frame_writer *writer);

/* Whether frames are turned by a quarter to be upright. */
bool pxf_writer_turns_sideways(const pxf_frame_writer *writer);

/* Whether the width of the source's pixels becomes the height of the written ones. */
bool pxf_writer_turns_pixels(const pxf_frame_writer *writer);

/* Whether frames from the writer's source go into one file of its image format, by default. */
bool pxf_writer_animates(const pxf_frame_writer *writer);

/* Before it is opened: whether its encoder would leave such frames of its source only 8 bits. */
pxf_status pxf_writer_cuts_depth(const pxf_frame_writer *writer, const pxf_image *frames,
                                 bool *cuts, pxf_error *error);

/* The writers. */
pxf_status pxf_animation_writer_open(pxf_frame_writer *writer, pxf_error *error);
pxf_status pxf_y4m_writer_open(pxf_frame_writer *writer, pxf_error *error);
pxf_status pxf_stills_writer_open(pxf_frame_writer *writer, pxf_error *error);

#endif
