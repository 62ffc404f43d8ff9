#include "video/ffmpeg/tracks.h"

#include "video/ffmpeg/contents.h"

#include <stdlib.h>
#include <string.h>

/* --- What a container can hold --- */

static int start_trial(AVFormatContext *trial, const AVCodecParameters *codec)
{
    AVStream *stream = avformat_new_stream(trial, NULL);
    if (!stream)
        return AVERROR(ENOMEM);
    PXF_AV_TRY(avcodec_parameters_copy(stream->codecpar, codec));
    stream->codecpar->codec_tag = 0;
    stream->time_base = (AVRational){1, PXF_MAX(codec->sample_rate, 1000)};
    PXF_AV_TRY(avio_open_dyn_buf(&trial->pb));
    return avformat_write_header(trial, NULL);
}

/* Many muxers tell only by refusing to start, and the transport stream takes anything as data. */
static bool can_hold(const AVOutputFormat *muxer, const AVCodecParameters *codec)
{
    const char *name = avcodec_get_name(codec->codec_id);
    bool audio = codec->codec_type == AVMEDIA_TYPE_AUDIO;
    if (strcmp(muxer->name, "mpegts") == 0)
        return pxf_word_listed("aac aac_latm mp2 mp3 ac3 eac3 dts truehd opus s302m dvb_subtitle "
                               "dvb_teletext",
                               name);
    if (strcmp(muxer->name, "mxf") == 0) /* it starts only with video */
        return pxf_word_listed("pcm_s16le pcm_s24le", name) && codec->sample_rate == 48000;
    int known = avformat_query_codec(muxer, codec->codec_id, FF_COMPLIANCE_NORMAL);
    if (known == 0 || (audio ? muxer->audio_codec == AV_CODEC_ID_NONE
                             : known < 0 && muxer->subtitle_codec == AV_CODEC_ID_NONE))
        return false;
    AVFormatContext *trial = NULL;
    bool holds = avformat_alloc_output_context2(&trial, muxer, NULL, NULL) >= 0 &&
                 start_trial(trial, codec) >= 0;
    if (holds)
        av_write_trailer(trial);
    uint8_t *bytes = NULL;
    if (trial && trial->pb)
        avio_close_dyn_buf(trial->pb, &bytes);
    av_free(bytes);
    avformat_free_context(trial);
    return holds;
}

static const AVCodec *substitute(const AVOutputFormat *muxer, const AVCodecParameters *codec)
{
    if (codec->codec_type == AVMEDIA_TYPE_AUDIO) {
        bool takes_aac = pxf_word_listed("matroska mpegts flv 3gp", muxer->name);
        const AVCodec *usual =
            avcodec_find_encoder(takes_aac ? AV_CODEC_ID_AAC : muxer->audio_codec);
        return usual && !(usual->capabilities & AV_CODEC_CAP_EXPERIMENTAL) ? usual : NULL;
    }
    const AVCodecDescriptor *about = avcodec_descriptor_get(codec->codec_id);
    if (!about || !(about->props & AV_CODEC_PROP_TEXT_SUB))
        return NULL;
    return avcodec_find_encoder(pxf_word_listed("mp4 mov 3gp", muxer->name) ? AV_CODEC_ID_MOV_TEXT
                                : strcmp(muxer->name, "webm") == 0          ? AV_CODEC_ID_WEBVTT
                                                                            : AV_CODEC_ID_SUBRIP);
}

/* --- Opening --- */

static void drop_converter(pxf_track *track)
{
    track->convert = NULL;
    avcodec_free_context(&track->decoder);
    avcodec_free_context(&track->encoder);
    av_packet_free(&track->encoded);
    pxf_resampler_free(track->resampler);
    track->resampler = NULL;
}

/* Sets `coded` to what the converter gives. */
static bool open_converter(pxf_track *track, AVCodecParameters *coded)
{
    const AVCodec *codec = substitute(track->muxer->oformat, track->from->codecpar);
    track->encoded = av_packet_alloc();
    bool works =
        codec && track->encoded &&
        pxf_av_decoder_open(track->from, NULL, NULL, &track->decoder) >= 0 &&
        (codec->type == AVMEDIA_TYPE_AUDIO ? pxf_audio_converter_open
                                           : pxf_subtitle_converter_open)(track, codec) >= 0 &&
        avcodec_parameters_from_context(coded, track->encoder) >= 0 &&
        can_hold(track->muxer->oformat, coded);
    if (!works)
        drop_converter(track);
    return works;
}

static int add_stream(pxf_track *track, const AVCodecParameters *coded,
                      const pxf_frame_writer *writer)
{
    track->to = avformat_new_stream(track->muxer, NULL);
    if (!track->to)
        return AVERROR(ENOMEM);
    PXF_AV_TRY(avcodec_parameters_copy(track->to->codecpar, coded));
    track->to->codecpar->codec_tag = 0;
    track->to->time_base = track->encoder ? track->encoder->time_base : track->from_base;
    for (pxf_part *part = NULL;
         (part = pxf_inventory_next(&writer->inventory, PXF_HOME_TRACK, part));)
        if (part->code == (uint32_t)track->from->index)
            part->fate = PXF_PART_KEPT;
    return pxf_stream_labels_copy(writer, track->from, track->to);
}

static void tell_of_conversion(const pxf_track *track, const pxf_frame_writer *writer)
{
    const AVCodecParameters *from = track->from->codecpar, *to = track->to->codecpar;
    pxf_log_write(&writer->options.log, PXF_LOG_NOTICE,
                  "%s: track %d (%s, %s) is converted to %s%s", writer->name, track->from->index,
                  av_get_media_type_string(from->codec_type), avcodec_get_name(from->codec_id),
                  avcodec_get_name(to->codec_id),
                  to->ch_layout.nb_channels < from->ch_layout.nb_channels ? ", in stereo" : "");
}

/* MP4 has a tag for a cover picture, and Matroska an attachment. */
static int add_cover(pxf_track *track, const pxf_frame_writer *writer)
{
    const AVCodecParameters *from = track->from->codecpar;
    const AVPacket *picture = &track->from->attached_pic;
    const char *muxer = track->muxer->oformat->name;
    bool png = from->codec_id == AV_CODEC_ID_PNG;
    /* Its own EXIF may tell the place. */
    if (writer->encoding.strip_gps || !(png || from->codec_id == AV_CODEC_ID_MJPEG) ||
        !pxf_word_listed("mp4 matroska", muxer) || picture->size <= 0)
        return 0;
    PXF_AV_TRY(add_stream(track, from, writer));
    if (strcmp(muxer, "mp4") == 0) {
        track->to->disposition |= AV_DISPOSITION_ATTACHED_PIC;
        return 0;
    }
    AVCodecParameters *attachment = track->to->codecpar;
    av_freep((void *)&attachment->extradata);
    attachment->codec_type = AVMEDIA_TYPE_ATTACHMENT;
    attachment->extradata = av_mallocz((size_t)picture->size + AV_INPUT_BUFFER_PADDING_SIZE);
    if (!attachment->extradata)
        return AVERROR(ENOMEM);
    memcpy(attachment->extradata, picture->data, (size_t)picture->size);
    attachment->extradata_size = picture->size;
    AVDictionary **tags = &track->to->metadata;
    PXF_AV_TRY(
        av_dict_set(tags, "filename", png ? "cover.png" : "cover.jpg", AV_DICT_DONT_OVERWRITE));
    return av_dict_set(tags, "mimetype", png ? "image/png" : "image/jpeg", 0);
}

/* FLV has room for one track of each kind. */
static bool has_room(const AVFormatContext *muxer, enum AVMediaType type)
{
    for (unsigned i = 0; strcmp(muxer->oformat->name, "flv") == 0 && i < muxer->nb_streams; i++)
        if (muxer->streams[i]->codecpar->codec_type == type)
            return false;
    return true;
}

static int open_track(pxf_track *track, const pxf_frame_writer *writer, bool has_packets)
{
    const AVCodecParameters *from = track->from->codecpar;
    const AVOutputFormat *muxer = track->muxer->oformat;
    bool attached = from->codec_type == AVMEDIA_TYPE_ATTACHMENT && /* subtitles' fonts */
                    strcmp(muxer->name, "matroska") == 0;
    has_packets = has_packets && has_room(track->muxer, from->codec_type);
    if (track->from->disposition & AV_DISPOSITION_ATTACHED_PIC)
        return add_cover(track, writer);
    if (attached || (has_packets && can_hold(muxer, from)))
        return add_stream(track, from, writer);
    AVCodecParameters *coded = avcodec_parameters_alloc();
    int code = coded ? 0 : AVERROR(ENOMEM);
    if (coded && has_packets && open_converter(track, coded))
        code = add_stream(track, coded, writer);
    avcodec_parameters_free(&coded);
    if (code >= 0 && track->to)
        tell_of_conversion(track, writer);
    return code;
}

int pxf_tracks_open(pxf_tracks *tracks, const pxf_frame_writer *writer, AVFormatContext *muxer,
                    int64_t shift, pxf_av_span span)
{
    pxf_video *source = writer->options.source;
    pxf_demuxer *demuxer = pxf_demuxer_of(source);
    if (!demuxer || demuxer->capture || source->begun)
        return 0;
    tracks->list = calloc((size_t)demuxer->track_count, sizeof *tracks->list);
    if (!tracks->list)
        return AVERROR(ENOMEM);
    tracks->demuxer = demuxer;
    tracks->span = span;
    tracks->hides_lead_in =
        pxf_word_listed("mp4 mov 3gp", muxer->oformat->name) && pxf_output_seekable(writer->output);
    PXF_AV_TRY(pxf_demuxer_attach(demuxer, &tracks->carrier));
    for (int i = 0; i < demuxer->track_count; i++) {
        const AVStream *from = demuxer->tracks[i].stream;
        tracks->list[i] = (pxf_track){.owner = tracks,
                                      .muxer = muxer,
                                      .from = from,
                                      .from_base = from->time_base,
                                      .shift = shift,
                                      .last_time = AV_NOPTS_VALUE};
        if (from != demuxer->stream)
            PXF_AV_TRY(open_track(&tracks->list[i], writer, demuxer->tracks[i].waiting != NULL));
    }
    return 0;
}

void pxf_tracks_close(pxf_tracks *tracks)
{
    if (!tracks->demuxer)
        return;
    pxf_demuxer_detach(tracks->demuxer, &tracks->carrier);
    for (int i = 0; i < tracks->demuxer->track_count; i++) {
        drop_converter(&tracks->list[i]);
        av_packet_free(&tracks->list[i].early);
    }
    free(tracks->list);
}

/* --- Writing --- */

/* A muxer parses some sound, and refuses a damaged packet: at once, or in a later call that lets it
 * through the interleaving. It can go on without it. */
int pxf_tracks_mux(pxf_tracks *tracks, AVFormatContext *muxer, AVPacket *packet)
{
    bool has_sound = tracks->demuxer && tracks->demuxer->video->info.audio_tracks > 0;
    for (;;) {
        int code = av_interleaved_write_frame(muxer, packet);
        if (!has_sound || (code != AVERROR_INVALIDDATA && code != AVERROR_PATCHWELCOME))
            return code;
        tracks->damaged++;
        pxf_av_forget();
        if (packet)
            return 0;
    }
}

int pxf_track_put(pxf_track *track, AVPacket *packet, AVRational base)
{
    if (packet->pts == AV_NOPTS_VALUE)
        packet->pts = packet->dts;
    if (packet->pts != AV_NOPTS_VALUE)
        packet->pts -= av_rescale_q(track->shift, AV_TIME_BASE_Q, base);
    av_packet_rescale_ts(packet, base, track->to->time_base);
    /* Muxers refuse a time that is missing or does not rise. */
    bool may_repeat = track->muxer->oformat->flags & AVFMT_TS_NONSTRICT;
    if (track->last_time != AV_NOPTS_VALUE)
        packet->pts = packet->pts == AV_NOPTS_VALUE
                          ? track->last_time + PXF_MAX(packet->duration, 1)
                          : PXF_MAX(packet->pts, track->last_time + !may_repeat);
    else if (packet->pts == AV_NOPTS_VALUE)
        packet->pts = 0;
    track->last_time = packet->dts = packet->pts;
    packet->stream_index = track->to->index;
    packet->pos = -1;
    return pxf_tracks_mux(track->owner, track->muxer, packet);
}

static int put_cover(pxf_track *track)
{
    AVPacket *packet = av_packet_clone(&track->from->attached_pic);
    int code = packet ? pxf_track_put(track, packet, track->from_base) : AVERROR(ENOMEM);
    av_packet_free(&packet);
    return code;
}

/* Some codecs have packets of up to a second, which need not tell their length. The last one before
 * the start is written after all if there would be a gap. */
static int fill_gap(pxf_track *track, int64_t next)
{
    const int64_t audible = AV_TIME_BASE / 20;
    const int64_t start = track->owner->span.start;
    const bool gapes =
        next > pxf_av_span_ticks(start + audible, track->from_base) &&
        track->early->pts > pxf_av_span_ticks(start - AV_TIME_BASE, track->from_base);
    const int code = gapes ? pxf_track_put(track, track->early, track->from_base) : 0;
    av_packet_free(&track->early);
    return code;
}

static int carry(pxf_track *track, AVPacket *packet)
{
    const pxf_tracks *tracks = track->owner;
    const bool sound = track->from->codecpar->codec_type == AVMEDIA_TYPE_AUDIO;
    if (sound && track->convert) /* it cuts the samples */
        return track->convert(track, packet);
    if (!pxf_packet_trim(packet, track->from, tracks->span, tracks->hides_lead_in)) {
        if (!sound || packet->pts >= pxf_av_span_ticks(tracks->span.start, track->from_base))
            return 0;
        av_packet_free(&track->early);
        track->early = av_packet_clone(packet);
        return track->early ? 0 : AVERROR(ENOMEM);
    }
    if (track->early)
        PXF_AV_TRY(fill_gap(track, packet->pts));
    return track->convert ? track->convert(track, packet)
                          : pxf_track_put(track, packet, track->from_base);
}

static int write_until(pxf_tracks *tracks, int64_t until)
{
    for (int i = 0; tracks->demuxer && i < tracks->demuxer->track_count; i++) {
        pxf_track *track = &tracks->list[i];
        if (track->to && track->to->disposition & AV_DISPOSITION_ATTACHED_PIC &&
            track->last_time == AV_NOPTS_VALUE)
            PXF_AV_TRY(put_cover(track));
        for (AVPacket *packet;
             (packet = pxf_demuxer_take(tracks->demuxer, &tracks->carrier, i, until));) {
            tracks->damaged += track->to && packet->flags & AV_PKT_FLAG_CORRUPT;
            const int code = track->to ? carry(track, packet) : 0;
            av_packet_free(&packet);
            PXF_AV_TRY(code);
        }
    }
    return 0;
}

/* The last packets wait until it is known where the frames end. */
int pxf_tracks_write(pxf_tracks *tracks, int64_t until)
{
    return write_until(tracks, PXF_MIN(until, tracks->span.end - AV_TIME_BASE));
}

int pxf_tracks_finish(pxf_tracks *tracks, int64_t end)
{
    if (!tracks->demuxer)
        return 0;
    const pxf_video *source = tracks->demuxer->video;
    if (!source->exhausted && source->info.audio_tracks + source->info.subtitle_tracks > 0)
        pxf_demuxer_read_ahead(tracks->demuxer, end);
    if (source->exhausted)
        end = PXF_MAX(end, tracks->span.end);
    if (tracks->span.end < INT64_MAX)
        tracks->span.end = end;
    PXF_AV_TRY(write_until(tracks, end));
    for (int i = 0; i < tracks->demuxer->track_count; i++)
        if (tracks->list[i].convert)
            PXF_AV_TRY(tracks->list[i].convert(&tracks->list[i], NULL));
    return 0;
}

void pxf_tracks_report_damage(const pxf_tracks *tracks, const pxf_frame_writer *writer)
{
    if (!tracks->damaged)
        return;
    pxf_video *source = tracks->demuxer->video;
    source->damage.packets = tracks->damaged;
    pxf_log_write(&writer->options.log, PXF_LOG_NOTICE,
                  "%s: %lld damaged packets of sound or subtitles were patched up or left out",
                  source->name, (long long)tracks->damaged);
}
