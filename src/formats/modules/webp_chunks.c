/* WebP's container: a RIFF chunk that holds the chunks of the pixels and of the metadata. */
#include "formats/blob.h"
#include "formats/bytes.h"
#include "formats/modules/webp.h"

/* A chunk is a name, a size, and data that is padded to an even size. */
enum { HEAD = 8, FIRST_CHUNK = 12, SMALLEST_FILE = FIRST_CHUNK + HEAD };

typedef struct riff_walk {
    size_t end;  /* of the chunks that are whole, with the last one's padding */
    bool whole;  /* a still picture has been among them, or metadata has followed the frames */
    bool framed; /* a frame has */
} riff_walk;

static bool is_among(const uint8_t *name, const char *names)
{
    for (; *names; names += 4)
        if (memcmp(name, names, 4) == 0)
            return true;
    return false;
}

static bool is_name(const uint8_t *bytes)
{
    for (size_t i = 0; i < 4; i++)
        if (bytes[i] < ' ' || bytes[i] > '~')
            return false;
    return true;
}

static void list_chunk(pxf_reader *reader, const uint8_t *name, pxf_blob data)
{
    pxf_metadata *metadata = &reader->info.metadata;
    pxf_blob *member = is_among(name, "ICCP")   ? &metadata->icc
                       : is_among(name, "EXIF") ? &metadata->exif
                       : is_among(name, "XMP ") ? &metadata->xmp
                                                : NULL;
    if (data.size == 0 || is_among(name, "VP8 VP8LVP8XALPHANIMANMF"))
        return;
    if (member && !member->size) {
        *member = pxf_blob_without(data, PXF_BLOB("Exif\0\0"));
    } else if (member) {
        PXF_READER_LIST(reader, (pxf_part){.kind = PXF_PART_TAG}, "a second chunk '%.4s'", name);
    } else if (is_among(name, "C2PA")) {
        PXF_READER_LIST(reader, ((pxf_part){.kind = PXF_PART_TAG, .false_by = PXF_CHANGE_ENCODING}),
                        "C2PA content credentials");
    } else {
        /* PSAI has Photoshop's settings. */
        pxf_part part = {.kind = is_among(name, "PSAI") ? PXF_PART_TAG : PXF_PART_UNKNOWN,
                         .false_by = PXF_CHANGE_GEOMETRY,
                         .home = "webp",
                         .key = pxf_arena_string(&reader->arena, (const char *)name, 4),
                         .data = data};
        PXF_READER_LIST(reader, part, "the chunk '%.4s'", name);
    }
}

/* Goes on past the size that the RIFF chunk states, as long as the chunks are WebP's own. */
static pxf_status walk_chunks(pxf_reader *reader, pxf_blob file, uint64_t stated, riff_walk *done,
                              pxf_error *error)
{
    for (*done = (riff_walk){.end = FIRST_CHUNK}; done->end + HEAD <= file.size;) {
        const uint8_t *name = file.data + done->end;
        pxf_blob data = {name + HEAD, pxf_get_le(name + 4, 4)};
        bool of_pixels = is_among(name, "VP8 VP8LVP8XALPHANIMANMF");
        bool of_metadata = is_among(name, "ICCPEXIFXMP ");
        if (!is_name(name) || (done->end >= stated && !of_pixels && !of_metadata))
            break;
        done->whole |= done->framed && of_metadata;
        if (data.size > file.size - done->end - HEAD)
            return of_pixels ? pxf_fail_format(error, "the file is truncated") : PXF_OK;
        if (!of_pixels && data.size > PXF_MAX_METADATA)
            return pxf_fail(error, PXF_ERROR_LIMIT, "its metadata is over the limit of %d MiB",
                            PXF_MAX_METADATA >> 20);
        list_chunk(reader, name, data);
        done->whole |= is_among(name, "VP8 VP8L");
        done->framed |= is_among(name, "ANMF");
        done->end += HEAD + data.size + data.size % 2;
    }
    return PXF_OK;
}

/* A file is read to its end, and a pipe as far as it says. One byte more is room for padding. */
static pxf_status read_file(pxf_reader *reader, uint64_t stated, uint8_t **bytes, size_t *size,
                            pxf_error *error)
{
    /* A program that writes to a pipe cannot go back to fill the size in. */
    if (stated < SMALLEST_FILE || stated >= UINT32_MAX)
        PXF_TRY(pxf_input_make_seekable(reader->input, error));
    int64_t known = pxf_input_size(reader->input) - pxf_input_position(reader->input);
    uint64_t room = PXF_MIN(known >= 0 ? (uint64_t)known : stated, UINT32_MAX);
    PXF_TRY(pxf_reader_allocate(reader, room + 1, "the WebP file", bytes, error));
    *size = 0;
    for (size_t got = 1; got > 0 && *size < room; *size += got)
        PXF_TRY(pxf_input_read_some(reader->input, *bytes + *size, room - *size, &got, error));
    return PXF_OK;
}

pxf_status pxf_webp_load(pxf_reader *reader, WebPData *file, pxf_error *error)
{
    const uint8_t *head;
    uint8_t *bytes;
    size_t size;
    riff_walk done;
    PXF_TRY(pxf_input_peek(reader->input, HEAD, &head, &size, error));
    uint64_t stated = HEAD + (uint64_t)pxf_get_le(head + 4, 4);
    PXF_TRY(read_file(reader, stated, &bytes, &size, error));
    PXF_TRY(walk_chunks(reader, (pxf_blob){bytes, size}, stated, &done, error));
    /* Nothing counts an animation's frames, so only the size shows that none is missing. */
    if (!done.whole && (!done.framed || done.end < stated))
        return pxf_fail_format(error, stated > size ? "the file is truncated"
                                                    : "damaged WebP: its pixels are missing");
    if (done.end != stated || done.end > size)
        pxf_reader_flaw(reader, "its chunks do not come to the size that it states");
    pxf_blob rest = pxf_blob_after((pxf_blob){bytes, size}, PXF_MIN(done.end, size));
    if (!pxf_blob_is_padding(rest) && stated <= size)
        PXF_READER_LIST(reader, (pxf_part){.kind = PXF_PART_UNKNOWN}, "data after the picture");
    pxf_put_number(bytes + 4, 4, false, done.end - HEAD);
    *file = (WebPData){bytes, done.end};
    return PXF_OK;
}
