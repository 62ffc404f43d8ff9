/* A container's inventory: listing it, copying its metadata, and finding what the copy kept. */
#ifndef PXF_VIDEO_FFMPEG_CONTENTS_H
#define PXF_VIDEO_FFMPEG_CONTENTS_H

#include "video/ffmpeg/demuxer.h"
#include "video/ffmpeg/trim.h"

/* The homes of the parts, with what their other members hold. */
#define PXF_HOME_TRACK "av track" /* `code` is its index */
#define PXF_HOME_TAG "av tag"     /* `key`, text in `data`, and in `code` whose it is */
#define PXF_HOME_CHAPTERS "av chapters"
#define PXF_HOME_CAPTIONS "av captions"
#define PXF_HOME_SIDE_DATA "av side data" /* `data` is a stream's side data of the type `code` */

/* The `code` of a tag of the whole file. That of a track's is the track's index. */
#define PXF_WHOLE_FILE UINT32_MAX

/* Lists the tracks, tags and chapters, and the video track's side data. */
void pxf_contents_list(pxf_demuxer *demuxer);

/* Lists the kinds of side data that no earlier frame had. */
void pxf_contents_list_frame(pxf_demuxer *demuxer, const AVFrame *frame);

/* See pxf_video_info. */
double pxf_contents_peak(const pxf_demuxer *demuxer, const AVFrame *frame);

/* Whether a tag is part of how a track is stored, and so is copied without being listed. */
bool pxf_tag_is_structural(const AVDictionaryEntry *tag);

/* The writer's side data of this type, unless the change has made it false; else NULL. */
pxf_part *pxf_side_data_find(const pxf_frame_writer *writer, enum AVPacketSideDataType type);

/* These return FFmpeg's code. They copy the file's tags and chapters with the video track's side
 * data; and one track's tags and disposition. */
int pxf_metadata_copy(const pxf_frame_writer *writer, AVFormatContext *muxer, AVStream *video,
                      int64_t shift, pxf_av_span span);
int pxf_stream_labels_copy(const pxf_frame_writer *writer, const AVStream *from, AVStream *to);

/* The flags that MP4 and MOV need to write that metadata, such as "+write_colr", appended. */
void pxf_metadata_flags(const pxf_frame_writer *writer, const AVFormatContext *muxer,
                        AVDictionary **options);

/* Muxers drop what they have no place for without a word. So this reads the finished output's
 * header, and marks the tags, chapters and side data that are in it. */
void pxf_metadata_verify(const pxf_frame_writer *writer, AVIOContext *written);

#endif
