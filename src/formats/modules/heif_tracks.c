/* The tracks of a HEIF sequence, and how often they repeat, which libavif knows only from 1.0 on.
 */
#include "formats/modules/heif.h"

#include "base/text.h"

enum { REPEATS = 1 }; /* a flag of the edit list */

static bool next_track(pxf_box_fields *movie, pxf_file_box *track)
{
    while (pxf_box_next(movie, track))
        if (pxf_fourcc_in(track->type, "trak"))
            return true;
    return false;
}

static pxf_fourcc handler_of(pxf_box_fields track)
{
    pxf_box_fields handler = pxf_box_find(track, "mdia/hdlr").body;
    pxf_fields_take(&handler, 8);
    return pxf_fields_fourcc(&handler);
}

static bool is_auxiliary(pxf_box_fields track)
{
    return pxf_box_find(track, "tref/auxl").start != NULL;
}

static bool is_sequence(pxf_box_fields track)
{
    return pxf_fourcc_in(handler_of(track), "pict vide") && !is_auxiliary(track) &&
           !pxf_box_find(track, "tref/thmb").start;
}

/* Older files do not say what an auxiliary track is, and mean alpha. */
static bool is_alpha(pxf_box_fields track)
{
    pxf_box_fields entries = pxf_box_find(track, "mdia/minf/stbl/stsd").body;
    return is_auxiliary(track) && entries.size > 0 &&
           (!memmem(entries.data, entries.size, "auxi", 4) ||
            memmem(entries.data, entries.size, ":alpha", 6));
}

/* Of the header of a movie or track. */
static pxf_box_fields duration_field(pxf_file_box header)
{
    uint64_t time_bytes = pxf_box_version(&header.body, NULL) == 1 ? 8 : 4;
    pxf_fields_take(&header.body, 2 * time_bytes + (pxf_fourcc_in(header.type, "tkhd") ? 8 : 4));
    return pxf_fields_take(&header.body, time_bytes);
}

static uint64_t number_in(pxf_box_fields field)
{
    return pxf_fields_number(&field, (int)field.size);
}

static uint64_t endless(pxf_box_fields duration)
{
    return duration.size == 8 ? UINT64_MAX : UINT32_MAX;
}

/* The edit list repeats to fill the track's duration. Browsers repeat a track that has none. */
static int64_t plays_of(pxf_box_fields track)
{
    pxf_file_box edits = pxf_box_find(track, "edts/elst");
    uint32_t flags;
    int time_bytes = pxf_box_version(&edits.body, &flags) == 1 ? 8 : 4;
    if (edits.start && !(flags & REPEATS))
        return 1;
    pxf_fields_take(&edits.body, 4);
    uint64_t once = pxf_fields_number(&edits.body, time_bytes);
    pxf_box_fields field = duration_field(pxf_box_find(track, "tkhd"));
    uint64_t all = number_in(field);
    if (once == 0 || all == 0 || all == endless(field) || all / once > INT32_MAX)
        return 0;
    return (int64_t)((all - 1) / once + 1);
}

pxf_heif_sequence pxf_heif_find_sequence(const pxf_heif *file)
{
    pxf_heif_sequence sequence = {0};
    pxf_file_box box;
    for (pxf_box_fields movie = file->movie; !sequence.exists && next_track(&movie, &box);) {
        pxf_box_fields track = box.body;
        if (!is_sequence(track))
            continue;
        pxf_file_box wide = pxf_box_find(track, "mdia/minf/stbl/co64");
        pxf_box_fields chunks =
            wide.start ? wide.body : pxf_box_find(track, "mdia/minf/stbl/stco").body;
        pxf_fields_take(&chunks, 8);
        sequence.frames = (pxf_box_fields){file->bytes, file->size, false};
        pxf_fields_take(&sequence.frames, pxf_fields_number(&chunks, wide.start ? 8 : 4));
        pxf_box_fields media = pxf_box_find(track, "mdia/mdhd").body;
        pxf_fields_take(&media, pxf_box_version(&media, NULL) == 1 ? 16 : 8);
        sequence.timing = (pxf_timing){(int64_t)pxf_fields_number(&media, 4), plays_of(track)};
        sequence.delays = pxf_box_find(track, "mdia/minf/stbl/stts").body;
        pxf_fields_take(&sequence.delays, 8);
        sequence.exists = true;
    }
    return sequence;
}

static void list_track(pxf_reader *reader, pxf_box_fields track)
{
    pxf_part part = {.kind = PXF_PART_TRACK};
    pxf_fourcc handler = handler_of(track);
    if (is_sequence(track))
        PXF_READER_LIST(reader, part, "a sequence of pictures");
    else if (pxf_box_find(track, "tref/thmb").start)
        PXF_READER_LIST(reader, (pxf_part){.kind = PXF_PART_PREVIEW}, "a track of thumbnails");
    else if (pxf_fourcc_in(handler, "soun"))
        PXF_READER_LIST(reader, part, "sound");
    else if (is_auxiliary(track))
        PXF_READER_LIST(reader, part, "an auxiliary track");
    else
        PXF_READER_LIST(reader, part, "the track '%s'", handler.text);
}

void pxf_heif_set_tracks_aside(pxf_reader *reader, const pxf_heif *file, bool read)
{
    static const uint8_t free_space[] = {'f', 'r', 'e', 'e'};
    pxf_file_box track;
    for (pxf_box_fields movie = file->movie; next_track(&movie, &track);) {
        if (read && is_sequence(track.body)) {
            read = false;
        } else if (!is_alpha(track.body)) {
            list_track(reader, track.body);
            memcpy(pxf_heif_edit(file, track.start + 4), free_space, sizeof free_space);
        }
    }
}

static void add_number(pxf_text *bytes, int size, uint64_t number)
{
    uint8_t field[8];
    pxf_put_number(field, size, true, number);
    pxf_text_append(bytes, (const char *)field, (size_t)size);
}

static void add_span(pxf_text *bytes, const uint8_t *start, const uint8_t *end)
{
    pxf_text_append(bytes, (const char *)start, (size_t)(end - start));
}

static void add_head(pxf_text *bytes, const char *type, size_t body_bytes)
{
    add_number(bytes, 4, PXF_BOX_HEAD + body_bytes);
    pxf_text_add(bytes, type);
}

enum { EDIT_LIST_BYTES = 28, EDITS_BYTES = 2 * PXF_BOX_HEAD + EDIT_LIST_BYTES };

/* Copies a box, lengthening it if it is a header. A track's header is followed by its edit list. */
static void add_repeated(pxf_text *bytes, pxf_file_box box, int64_t plays)
{
    const uint8_t *end = box.body.data + box.body.size;
    pxf_box_fields field = duration_field(box);
    if (!pxf_fourcc_in(box.type, "mvhd tkhd") || field.overrun) {
        add_span(bytes, box.start, end);
        return;
    }
    uint64_t once = number_in(field);
    bool ends = plays > 0 && once < endless(field) / (uint64_t)plays;
    add_span(bytes, box.start, field.data);
    add_number(bytes, (int)field.size, ends ? once * (uint64_t)plays : endless(field));
    add_span(bytes, field.data + field.size, end);
    if (!pxf_fourcc_in(box.type, "tkhd"))
        return;
    add_head(bytes, "edts", PXF_BOX_HEAD + EDIT_LIST_BYTES);
    add_head(bytes, "elst", EDIT_LIST_BYTES);
    add_number(bytes, 4, 1 << 24 | (plays == 1 ? 0 : REPEATS));
    /* One edit: all of the track, from its start, at a rate of 1.0. */
    add_number(bytes, 4, 1);
    add_number(bytes, 8, once);
    add_number(bytes, 8, 0);
    add_number(bytes, 4, 1 << 16);
}

/* The longer movie box goes to the end, and the old one stays as free space, so that the positions
 * of frames and items remain true. */
pxf_status pxf_heif_write_with_plays(pxf_output *output, pxf_blob file, int64_t plays,
                                     pxf_error *error)
{
    pxf_file_box movie = pxf_box_find((pxf_box_fields){file.data, file.size, false}, "moov"), box,
                 inner;
    pxf_text body = {0}, front = {0};
    for (pxf_box_fields boxes = movie.body; pxf_box_next(&boxes, &box);) {
        if (!pxf_fourcc_in(box.type, "trak")) {
            add_repeated(&body, box, plays);
            continue;
        }
        add_head(&body, "trak", box.body.size + EDITS_BYTES);
        while (pxf_box_next(&box.body, &inner))
            add_repeated(&body, inner, plays);
    }
    const uint8_t *rest = movie.body.data + movie.body.size;
    add_span(&front, file.data, movie.start);
    add_head(&front, "free", movie.body.size);
    for (size_t i = 0; i < movie.body.size; i++)
        add_number(&front, 1, 0);
    add_span(&front, rest, file.data + file.size);
    add_head(&front, "moov", body.length);
    pxf_text_append(&front, body.data, body.length);
    pxf_status status = body.failed || front.failed
                            ? pxf_fail_memory(error, "the AVIF file")
                            : pxf_output_write(output, front.data, front.length, error);
    pxf_text_free(&body);
    pxf_text_free(&front);
    return status;
}
