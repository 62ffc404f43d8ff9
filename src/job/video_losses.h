/* What a video's output loses of its source, which is told and which may spare an original. */
#ifndef PXF_JOB_VIDEO_LOSSES_H
#define PXF_JOB_VIDEO_LOSSES_H

#include "video/sink.h"

#include <pixfuse/io.h>

/* Of a sink that has started and `replaces` its source: fails for what is known to be lost. */
pxf_status pxf_video_check_in_place(pxf_video_sink *sink, const pxf_io_options *settings,
                                    pxf_error *error);

/* The same once it is completed, when all is known. It is then put on the disk. */
pxf_status pxf_video_check_replacing(pxf_video_sink *sink, const pxf_io_options *settings,
                                     pxf_error *error);

/* Commits a completed sink, and names the losses. */
pxf_status pxf_video_commit(pxf_video_sink *sink, bool whole, bool replaces,
                            const pxf_io_options *settings, pxf_error *error);

#endif
