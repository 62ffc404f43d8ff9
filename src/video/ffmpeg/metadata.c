/* Titles, languages and chapters. */
#include "video/ffmpeg/tracks.h"

#include <libavutil/avstring.h>

/* Tags that describe how the old file was coded, and would be false of the new one. */
static bool is_stale(const char *key)
{
    static const char *const prefixes[] = {
        "encoder", "major_brand", "minor_version", "compatible_", "vendor_id", "duration",
        "bps",     "number_of_",  "_statistics_",  "alpha_mode",  "rotate"};
    for (size_t i = 0; i < PXF_COUNT(prefixes); i++)
        if (av_stristart(key, prefixes[i], NULL))
            return true;
    return false;
}

static int copy_tags(const AVDictionary *from, AVDictionary **to, bool strip)
{
    for (const AVDictionaryEntry *tag = NULL;
         (tag = av_dict_get(from, "", tag, AV_DICT_IGNORE_SUFFIX));)
        if (strip ? pxf_word_listed("language filename mimetype", tag->key) : !is_stale(tag->key))
            PXF_AV_TRY(av_dict_set(to, tag->key, tag->value, 0));
    return 0;
}

int pxf_stream_labels_copy(const AVStream *from, AVStream *to, bool strip)
{
    to->disposition = from->disposition & ~AV_DISPOSITION_ATTACHED_PIC;
    return copy_tags(from->metadata, &to->metadata, strip);
}

static int copy_chapter(const AVChapter *from, AVFormatContext *muxer, int64_t shift)
{
    AVChapter *chapter = av_mallocz(sizeof *chapter);
    if (!chapter)
        return AVERROR(ENOMEM);
    muxer->chapters[muxer->nb_chapters++] = chapter;
    int64_t ticks = av_rescale_q(shift, AV_TIME_BASE_Q, from->time_base);
    chapter->id = from->id;
    chapter->time_base = from->time_base;
    chapter->start = PXF_MAX(from->start - ticks, 0);
    chapter->end = PXF_MAX(from->end - ticks, chapter->start);
    return copy_tags(from->metadata, &chapter->metadata, false);
}

int pxf_metadata_copy(const pxf_demuxer *demuxer, AVFormatContext *muxer, int64_t shift)
{
    const AVFormatContext *from = demuxer->format;
    PXF_AV_TRY(copy_tags(from->metadata, &muxer->metadata, false));
    if (from->nb_chapters == 0)
        return 0;
    muxer->chapters = (AVChapter **)av_calloc(from->nb_chapters, sizeof(AVChapter *));
    if (!muxer->chapters)
        return AVERROR(ENOMEM);
    for (unsigned i = 0; i < from->nb_chapters; i++)
        PXF_AV_TRY(copy_chapter(from->chapters[i], muxer, shift));
    return 0;
}
