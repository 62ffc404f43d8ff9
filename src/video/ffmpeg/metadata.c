/* Gives a muxer the source's tags, chapters and side data, and finds out which of them it wrote. */
#include "video/ffmpeg/contents.h"

#include <libavutil/avstring.h>
#include <string.h>

static bool lives_at(const pxf_part *part, const char *home)
{
    return part->home && strcmp(part->home, home) == 0;
}

/* --- Copying --- */

/* It is that of the source's first frame. */
static bool is_stale_timecode(const pxf_frame_writer *writer, const pxf_part *part)
{
    return writer->options.source->opening.time > 0 && pxf_word_listed("timecode", part->key);
}

/* Viewers choose tracks by their language, so `strip` leaves that. */
static int copy_tags(const pxf_frame_writer *writer, uint32_t owner, AVDictionary **to)
{
    for (int32_t i = 0; i < writer->inventory.count; i++) {
        const pxf_part *part = &writer->inventory.parts[i];
        if (lives_at(part, PXF_HOME_TAG) && part->code == owner &&
            !is_stale_timecode(writer, part) &&
            (part->fate == PXF_PART_HELD || pxf_word_listed("language", part->key)))
            PXF_AV_TRY(av_dict_set(to, part->key, (const char *)part->data.data, 0));
    }
    return 0;
}

int pxf_stream_labels_copy(const pxf_frame_writer *writer, const AVStream *from, AVStream *to)
{
    to->disposition = from->disposition & ~AV_DISPOSITION_ATTACHED_PIC;
    for (const AVDictionaryEntry *tag = NULL;
         (tag = av_dict_get(from->metadata, "", tag, AV_DICT_IGNORE_SUFFIX));)
        if (pxf_tag_is_structural(tag) &&
            !(writer->options.strip && pxf_word_listed("handler_name", tag->key)))
            PXF_AV_TRY(av_dict_set(&to->metadata, tag->key, tag->value, 0));
    return copy_tags(writer, (uint32_t)from->index, &to->metadata);
}

static int copy_chapter(const AVChapter *from, AVFormatContext *muxer, int64_t shift,
                        pxf_av_span span)
{
    const int64_t start = pxf_av_span_ticks(span.start, from->time_base);
    const int64_t end = pxf_av_span_ticks(span.end, from->time_base);
    if (from->end <= start || from->start >= end)
        return 0;
    AVChapter *chapter = av_mallocz(sizeof *chapter);
    if (!chapter)
        return AVERROR(ENOMEM);
    muxer->chapters[muxer->nb_chapters++] = chapter;
    int64_t ticks = av_rescale_q(shift, AV_TIME_BASE_Q, from->time_base);
    chapter->id = from->id;
    chapter->time_base = from->time_base;
    chapter->start = PXF_MAX(from->start - ticks, 0);
    chapter->end = PXF_MAX(PXF_MIN(from->end, end) - ticks, chapter->start);
    return av_dict_copy(&chapter->metadata, from->metadata, 0);
}

static int copy_chapters(const AVFormatContext *from, AVFormatContext *muxer, int64_t shift,
                         pxf_av_span span)
{
    muxer->chapters = (AVChapter **)av_calloc(from->nb_chapters, sizeof(AVChapter *));
    if (!muxer->chapters)
        return AVERROR(ENOMEM);
    for (unsigned i = 0; i < from->nb_chapters; i++)
        PXF_AV_TRY(copy_chapter(from->chapters[i], muxer, shift, span));
    return 0;
}

/* Side data says how to show the picture, so it is written under `strip` too. */
static bool is_true_side_data(const pxf_frame_writer *writer, const pxf_part *part)
{
    return lives_at(part, PXF_HOME_SIDE_DATA) && part->data.size > 0 &&
           !(part->false_by & writer->encoding.change.kinds);
}

pxf_part *pxf_side_data_find(const pxf_frame_writer *writer, enum AVPacketSideDataType type)
{
    for (int32_t i = 0; i < writer->inventory.count; i++) {
        pxf_part *part = &writer->inventory.parts[i];
        if (is_true_side_data(writer, part) && part->code == type)
            return part;
    }
    return NULL;
}

int pxf_metadata_copy(const pxf_frame_writer *writer, AVFormatContext *muxer, AVStream *video,
                      int64_t shift, pxf_av_span span)
{
    const pxf_demuxer *demuxer = pxf_demuxer_of(writer->options.source);
    for (int32_t i = 0; i < writer->inventory.count; i++) {
        const pxf_part *part = &writer->inventory.parts[i];
        if (is_true_side_data(writer, part))
            PXF_AV_TRY(pxf_av_set_side_data(video, part->code, part->data));
    }
    pxf_blob turn;
    turn.data = pxf_av_side_data(demuxer->stream, AV_PKT_DATA_DISPLAYMATRIX, &turn.size);
    if (writer->container->rotates && turn.data)
        PXF_AV_TRY(pxf_av_set_side_data(video, AV_PKT_DATA_DISPLAYMATRIX, turn));
    /* MP4's boxes for these are Google's, and no part of its standard. */
    if (pxf_side_data_find(writer, AV_PKT_DATA_STEREO3D) ||
        pxf_side_data_find(writer, AV_PKT_DATA_SPHERICAL))
        muxer->strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL;
    if (pxf_inventory_next(&writer->inventory, PXF_HOME_CHAPTERS, NULL))
        PXF_AV_TRY(copy_chapters(demuxer->format, muxer, shift, span));
    PXF_AV_TRY(pxf_stream_labels_copy(writer, demuxer->stream, video));
    return copy_tags(writer, PXF_WHOLE_FILE, &muxer->metadata);
}

/* MP4 has either a fixed set of tags and a cover, which most programs read, or keys of any name. */
static bool needs_free_keys(const pxf_frame_writer *writer, const AVFormatContext *muxer)
{
    static const char fixed[] =
        "title artist album_artist composer album date comment genre copyright grouping lyrics "
        "description synopsis show episode_id network keywords episode_sort season_number "
        "media_type hd_video gapless_playback compilation track disc tmpo creation_time timecode";
    for (unsigned i = 0; i < muxer->nb_streams; i++)
        if (muxer->streams[i]->disposition & AV_DISPOSITION_ATTACHED_PIC)
            return false;
    const pxf_demuxer *demuxer = pxf_demuxer_of(writer->options.source);
    bool from_mp4 = demuxer && strstr(demuxer->format->iformat->name, "mp4");
    for (const AVDictionaryEntry *tag = NULL;
         (tag = av_dict_get(muxer->metadata, "", tag, AV_DICT_IGNORE_SUFFIX));)
        if (strchr(tag->key, '.') || (from_mp4 && !pxf_word_listed(fixed, tag->key) &&
                                      !strchr(tag->key, '-') && strcmp(tag->key, "location") != 0))
            return true;
    return false;
}

void pxf_metadata_flags(const pxf_frame_writer *writer, const AVFormatContext *muxer,
                        AVDictionary **options)
{
    if (needs_free_keys(writer, muxer))
        av_dict_set(options, "movflags", "+use_metadata_tags", AV_DICT_APPEND);
    if (pxf_side_data_find(writer, AV_PKT_DATA_ICC_PROFILE))
        av_dict_set(options, "movflags", "+write_colr+prefer_icc", AV_DICT_APPEND);
}

/* --- Verifying --- */

/* Containers have their own keys for one thing, and their own spellings of a few values. */
static bool has_tag(const AVDictionary *tags, const pxf_part *part)
{
    bool respelled = pxf_word_listed("creation_time language timecode", part->key) ||
                     av_stristart(part->key, "location", NULL);
    for (const AVDictionaryEntry *tag = NULL;
         (tag = av_dict_get(tags, "", tag, AV_DICT_IGNORE_SUFFIX));)
        if (!pxf_tag_is_structural(tag) &&
            (strcmp(tag->value, (const char *)part->data.data) == 0 ||
             (respelled && av_stristart(part->key, tag->key, NULL))))
            return true;
    return false;
}

static bool has_part(const AVFormatContext *file, const pxf_part *part)
{
    if (lives_at(part, PXF_HOME_CHAPTERS))
        return file->nb_chapters > 0;
    bool tag = lives_at(part, PXF_HOME_TAG), found = tag && has_tag(file->metadata, part);
    for (unsigned i = 0; !found && i < file->nb_streams; i++)
        found = tag ? has_tag(file->streams[i]->metadata, part)
                    : pxf_av_side_data(file->streams[i], part->code, &(size_t){0}) != NULL;
    return found;
}

static bool is_in_doubt(const pxf_part *part)
{
    return part->fate == PXF_PART_HELD &&
           (lives_at(part, PXF_HOME_TAG) || lives_at(part, PXF_HOME_CHAPTERS) ||
            lives_at(part, PXF_HOME_SIDE_DATA));
}

static AVFormatContext *open_written(AVIOContext *written)
{
    AVFormatContext *file = avformat_alloc_context();
    if (!file)
        return NULL;
    file->pb = written;
    AVDictionary *options = NULL;
    av_dict_set(&options, "protocol_whitelist", "none", 0);
    av_dict_set(&options, "export_all", "1", 0);
    avformat_open_input(&file, "", NULL, &options); /* a failure frees it, and leaves NULL */
    av_dict_free(&options);
    return file;
}

void pxf_metadata_verify(const pxf_frame_writer *writer, AVIOContext *written)
{
    const pxf_inventory *inventory = &writer->inventory;
    int32_t i = 0;
    while (i < inventory->count && !is_in_doubt(&inventory->parts[i]))
        i++;
    AVFormatContext *file = i < inventory->count ? open_written(written) : NULL;
    for (; file && i < inventory->count; i++)
        if (is_in_doubt(&inventory->parts[i]) && has_part(file, &inventory->parts[i]))
            inventory->parts[i].fate = PXF_PART_KEPT;
    avformat_close_input(&file);
}
