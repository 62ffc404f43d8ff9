/* What a container holds besides the pixels of its video track. */
#include "video/ffmpeg/contents.h"

#include <libavutil/avstring.h>
#include <libavutil/display.h>
#include <libavutil/mastering_display_metadata.h>
#include <libavutil/stereo3d.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { NAME_BYTES = 128, NO_TYPE = -1 };

/* --- Tags --- */

/* Tags that describe how the old file was coded, and would be false of the new one. */
static bool is_stale(const char *key)
{
    static const char *const prefixes[] = {
        "encoder", "major_brand", "minor_version", "compatible_", "vendor_id", "duration",
        "bps",     "number_of_",  "_statistics_",  "alpha_mode",  "rotate",    "stereo_mode"};
    for (size_t i = 0; i < PXF_COUNT(prefixes); i++)
        if (av_stristart(key, prefixes[i], NULL))
            return true;
    return pxf_word_listed("software itunsmpb", key);
}

bool pxf_tag_is_structural(const AVDictionaryEntry *tag)
{
    return pxf_word_listed("handler_name filename mimetype", tag->key) ||
           (pxf_word_listed("language", tag->key) && strcmp(tag->value, "und") == 0);
}

static void name_tag(const char *key, char name[NAME_BYTES])
{
    if (av_stristart(key, "location", NULL) || av_stristr(key, ".location."))
        snprintf(name, NAME_BYTES, "the place");
    else if (pxf_word_listed("date creation_time", key) || av_stristr(key, "creationdate"))
        snprintf(name, NAME_BYTES, "the date");
    else if (pxf_word_listed("title language timecode comment copyright", key))
        snprintf(name, NAME_BYTES, "the %s", key);
    else
        snprintf(name, NAME_BYTES, "the tag '%.80s'", key);
}

/* `only` has the keys that count, or is NULL for all. */
static void list_tags(pxf_video *video, const AVDictionary *tags, uint32_t owner, const char *only)
{
    for (const AVDictionaryEntry *tag = NULL;
         (tag = av_dict_get(tags, "", tag, AV_DICT_IGNORE_SUFFIX));) {
        if (is_stale(tag->key) || pxf_tag_is_structural(tag) || !tag->value[0] ||
            (only && !pxf_word_listed(only, tag->key)))
            continue;
        if (strcmp(tag->key, "xmp") == 0) { /* a box of its own, which no muxer writes */
            pxf_frames_list(video, (pxf_part){.kind = PXF_PART_TAG}, "XMP");
            continue;
        }
        /* A stream may replace its tags as it goes. */
        size_t size = strlen(tag->value);
        pxf_part part = {
            .kind = PXF_PART_TAG,
            .home = PXF_HOME_TAG,
            .key = pxf_arena_string(&video->arena, tag->key, strlen(tag->key)),
            .code = owner,
            .data = {(const uint8_t *)pxf_arena_string(&video->arena, tag->value, size), size}};
        char name[NAME_BYTES];
        name_tag(tag->key, name);
        pxf_inventory_add(&video->metadata.inventory, &video->arena, part, "%s", name);
    }
}

/* --- Tracks --- */

/* MP4 stores the timecode tag and the chapters as tracks. */
static bool is_listed_otherwise(const pxf_demuxer *demuxer, const AVStream *stream)
{
    const AVCodecParameters *coded = stream->codecpar;
    if (coded->codec_type != AVMEDIA_TYPE_DATA)
        return false;
    return (coded->codec_tag == MKTAG('t', 'm', 'c', 'd') &&
            av_dict_get(stream->metadata, "timecode", NULL, 0)) ||
           (coded->codec_tag == MKTAG('t', 'e', 'x', 't') && demuxer->format->nb_chapters > 0);
}

static void list_track(pxf_video *video, const AVStream *stream)
{
    const AVCodecParameters *coded = stream->codecpar;
    bool cover = stream->disposition & AV_DISPOSITION_ATTACHED_PIC;
    const char *kind = cover ? "cover picture" : av_get_media_type_string(coded->codec_type);
    char tag[AV_FOURCC_MAX_STRING_SIZE];
    pxf_part part = {.kind = cover ? PXF_PART_PICTURE : PXF_PART_TRACK,
                     .home = PXF_HOME_TRACK,
                     .code = (uint32_t)stream->index};
    pxf_inventory_add(&video->metadata.inventory, &video->arena, part, "track %d (%s, %s)",
                      stream->index, kind ? kind : "data",
                      coded->codec_id == AV_CODEC_ID_NONE && coded->codec_tag
                          ? av_fourcc_make_string(tag, coded->codec_tag)
                          : avcodec_get_name(coded->codec_id));
}

/* --- Side data --- */

/* Rows without a name are what a codec notes for its own use. */
static const struct side_data {
    int of_stream, of_frame;
    const char *name;
    pxf_part_kind kind;
    uint32_t false_by;
    const char *home;
} known_side_data[] = {
    {AV_PKT_DATA_MASTERING_DISPLAY_METADATA, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA,
     "the mastering display", PXF_PART_TAG, PXF_CHANGE_COLOUR_SPACE, PXF_HOME_SIDE_DATA},
    {AV_PKT_DATA_CONTENT_LIGHT_LEVEL, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL,
     "the content light level (MaxCLL)", PXF_PART_TAG, PXF_CHANGE_VALUES, PXF_HOME_SIDE_DATA},
    {AV_PKT_DATA_ICC_PROFILE, AV_FRAME_DATA_ICC_PROFILE, "the ICC profile", PXF_PART_ICC,
     PXF_CHANGE_COLOUR_SPACE, PXF_HOME_SIDE_DATA},
    {AV_PKT_DATA_STEREO3D, AV_FRAME_DATA_STEREO3D, "the stereo 3D layout", PXF_PART_TAG,
     PXF_CHANGE_FRAMING, PXF_HOME_SIDE_DATA},
    {AV_PKT_DATA_SPHERICAL, AV_FRAME_DATA_SPHERICAL, "the spherical projection", PXF_PART_TAG,
     PXF_CHANGE_FRAMING, PXF_HOME_SIDE_DATA},
    {AV_PKT_DATA_A53_CC, AV_FRAME_DATA_A53_CC, "closed captions", PXF_PART_TRACK, 0,
     PXF_HOME_CAPTIONS},
    {AV_PKT_DATA_DOVI_CONF, AV_FRAME_DATA_DOVI_RPU_BUFFER, "Dolby Vision", PXF_PART_PICTURE, 0,
     NULL},
    {NO_TYPE, AV_FRAME_DATA_DOVI_METADATA, "Dolby Vision", PXF_PART_PICTURE, 0, NULL},
    {AV_PKT_DATA_DYNAMIC_HDR10_PLUS, AV_FRAME_DATA_DYNAMIC_HDR_PLUS, "HDR10+", PXF_PART_TAG, 0,
     NULL},
    {NO_TYPE, AV_FRAME_DATA_DYNAMIC_HDR_VIVID, "HDR Vivid", PXF_PART_TAG, 0, NULL},
    {AV_PKT_DATA_AFD, AV_FRAME_DATA_AFD, "the active format (AFD)", PXF_PART_TAG, 0, NULL},
    {AV_PKT_DATA_S12M_TIMECODE, AV_FRAME_DATA_S12M_TIMECODE, "the frames' timecodes", PXF_PART_TAG,
     0, NULL},
    {NO_TYPE, AV_FRAME_DATA_SEI_UNREGISTERED, "user data in the frames", PXF_PART_TAG, 0, NULL},
    {NO_TYPE, AV_FRAME_DATA_FILM_GRAIN_PARAMS, "the film grain model", PXF_PART_TAG, 0, NULL},
    {AV_PKT_DATA_DISPLAYMATRIX, AV_FRAME_DATA_DISPLAYMATRIX, NULL, PXF_PART_TAG, 0, NULL},
    {AV_PKT_DATA_CPB_PROPERTIES, AV_FRAME_DATA_PANSCAN, NULL, PXF_PART_TAG, 0, NULL},
    {AV_PKT_DATA_PALETTE, AV_FRAME_DATA_GOP_TIMECODE, NULL, PXF_PART_TAG, 0, NULL},
};

static const struct side_data *side_data_row(int type, bool of_frame)
{
    for (size_t i = 0; i < PXF_COUNT(known_side_data); i++)
        if ((of_frame ? known_side_data[i].of_frame : known_side_data[i].of_stream) == type)
            return &known_side_data[i];
    return NULL;
}

/* Some side data only says that there is nothing to say, or names the encoder. */
static bool is_empty(const struct side_data *row, pxf_blob data)
{
    if (row->of_stream == AV_PKT_DATA_STEREO3D)
        return ((const AVStereo3D *)data.data)->type == AV_STEREO3D_2D;
    return row->of_frame == AV_FRAME_DATA_SEI_UNREGISTERED &&
           (memmem(data.data, data.size, "x26", 3) || memmem(data.data, data.size, "Lavc", 4));
}

static void list_side_data(pxf_video *video, const struct side_data *row, const char *ffmpeg_name,
                           pxf_blob data)
{
    if (!row) {
        char name[NAME_BYTES];
        snprintf(name, sizeof name, "the side data '%s'", ffmpeg_name ? ffmpeg_name : "unknown");
        pxf_frames_list(video, (pxf_part){.kind = PXF_PART_UNKNOWN}, name);
        return;
    }
    if (!row->name || is_empty(row, data) || pxf_frames_lists(video, row->name))
        return;
    pxf_part part = {.kind = row->kind,
                     .false_by = row->false_by,
                     .home = row->home,
                     .code = (uint32_t)row->of_stream};
    if (row->home)
        part.data = (pxf_blob){pxf_arena_copy(&video->arena, data.data, data.size, 1), data.size};
    if (row->kind == PXF_PART_ICC && !video->begun && part.data.data)
        video->metadata.icc = part.data;
    pxf_frames_list(video, part, row->name);
}

/* Quarter turns are applied. Any other angle lasts only where the matrix itself is copied. */
static void list_slant(pxf_video *video, const AVStream *stream)
{
    size_t size;
    const uint8_t *matrix = pxf_av_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX, &size);
    if (matrix && size >= 9 * sizeof(int32_t) &&
        fabs(remainder(av_display_rotation_get((const int32_t *)matrix), 90)) > 0.5)
        pxf_frames_list(video,
                        (pxf_part){.kind = PXF_PART_TAG,
                                   .home = PXF_HOME_SIDE_DATA,
                                   .code = AV_PKT_DATA_DISPLAYMATRIX},
                        "a rotation that is no quarter turn");
}

void pxf_contents_list(pxf_demuxer *demuxer)
{
    pxf_video *video = demuxer->video;
    for (int i = 0; i < demuxer->track_count; i++) {
        const AVStream *stream = demuxer->tracks[i].stream;
        if (stream != demuxer->stream && !is_listed_otherwise(demuxer, stream))
            list_track(video, stream);
    }
    for (int type = 0; type < AV_PKT_DATA_NB; type++) {
        pxf_blob data;
        data.data = pxf_av_side_data(demuxer->stream, type, &data.size);
        if (data.data)
            list_side_data(video, side_data_row(type, false), av_packet_side_data_name(type), data);
    }
    list_slant(video, demuxer->stream);
    if (demuxer->format->nb_chapters > 0)
        pxf_frames_list(video, (pxf_part){.kind = PXF_PART_TAG, .home = PXF_HOME_CHAPTERS},
                        "the chapters");
    list_tags(video, demuxer->format->metadata, PXF_WHOLE_FILE, NULL);
    for (int i = 0; i < demuxer->track_count; i++) {
        const AVStream *stream = demuxer->tracks[i].stream;
        /* The tags of a cover, an attachment or data go or stay with it, unnamed. */
        if (stream == demuxer->stream || demuxer->tracks[i].waiting)
            list_tags(video, stream->metadata, (uint32_t)i, NULL);
        else if (is_listed_otherwise(demuxer, stream))
            list_tags(video, stream->metadata, (uint32_t)i, "timecode reel_name");
    }
}

static const void *find_side_data(const pxf_demuxer *demuxer, const AVFrame *frame, int of_stream,
                                  size_t least)
{
    const AVFrameSideData *own =
        av_frame_get_side_data(frame, side_data_row(of_stream, false)->of_frame);
    size_t size = own ? own->size : 0;
    const uint8_t *data = own ? own->data : pxf_av_side_data(demuxer->stream, of_stream, &size);
    return size >= least ? data : NULL;
}

double pxf_contents_peak(const pxf_demuxer *demuxer, const AVFrame *frame)
{
    const AVContentLightMetadata *light =
        find_side_data(demuxer, frame, AV_PKT_DATA_CONTENT_LIGHT_LEVEL, sizeof *light);
    const AVMasteringDisplayMetadata *display =
        find_side_data(demuxer, frame, AV_PKT_DATA_MASTERING_DISPLAY_METADATA, sizeof *display);
    if (light && light->MaxCLL)
        return light->MaxCLL;
    return display && display->has_luminance
               ? pxf_ratio_value(pxf_ratio_from_av(display->max_luminance))
               : 0;
}

static bool all_take_captions(const pxf_demuxer *demuxer)
{
    const pxf_carrier *one = demuxer->carriers;
    while (one && one->wants_captions)
        one = one->next;
    return demuxer->carriers && !one;
}

void pxf_contents_list_frame(pxf_demuxer *demuxer, const AVFrame *frame)
{
    for (int i = 0; i < frame->nb_side_data; i++) {
        const AVFrameSideData *side = frame->side_data[i];
        if (side->type == AV_FRAME_DATA_DISPLAYMATRIX &&
            !pxf_av_side_data(demuxer->stream, AV_PKT_DATA_DISPLAYMATRIX, &(size_t){0}))
            pxf_frames_list(demuxer->video, (pxf_part){.kind = PXF_PART_TAG},
                            "the rotation in its frames, which is not applied");
        else if (side->type != AV_FRAME_DATA_A53_CC || !all_take_captions(demuxer))
            list_side_data(demuxer->video, side_data_row((int)side->type, true),
                           av_frame_side_data_name(side->type), (pxf_blob){side->data, side->size});
    }
}
