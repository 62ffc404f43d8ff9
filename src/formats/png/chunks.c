#include "formats/png/chunks.h"

#include "formats/blob.h"
#include "formats/bytes.h"
#include "formats/deflate.h"

#include <stdlib.h>

enum { HEAD = PXF_PNG_CHUNK_HEAD, TAIL = PXF_PNG_CHUNK_TAIL, LOWER_CASE = 0x20 };

typedef struct chunk_head {
    char type[5]; /* empty if the input ends, or goes on with something else */
    size_t size;
} chunk_head;

static chunk_head parse_head(const uint8_t *bytes)
{
    chunk_head head = {.size = pxf_get_be(bytes, 4)};
    for (size_t i = 0; i < 4; i++) {
        int letter = bytes[4 + i] | LOWER_CASE;
        if (letter < 'a' || letter > 'z')
            return (chunk_head){0};
        head.type[i] = (char)bytes[4 + i];
    }
    return head;
}

static pxf_status peek_head(pxf_input *input, chunk_head *head, pxf_error *error)
{
    const uint8_t *bytes;
    size_t available;
    PXF_TRY(pxf_input_peek(input, HEAD, &bytes, &available, error));
    *head = available >= HEAD ? parse_head(bytes) : (chunk_head){0};
    return PXF_OK;
}

static bool is(const chunk_head *head, const char *type)
{
    return strcmp(head->type, type) == 0;
}

static pxf_status skip_chunk(pxf_input *input, const chunk_head *head, pxf_error *error)
{
    return pxf_input_seek(input, pxf_input_position(input) + HEAD + (int64_t)head->size + TAIL,
                          error);
}

static pxf_status list_bytes(pxf_reader *reader, pxf_png_chunks *chunks, const chunk_head *head,
                             uint8_t *bytes, pxf_error *error)
{
    PXF_TRY(pxf_input_read(reader->input, bytes, HEAD + head->size + TAIL, error));
    if (pxf_get_be(bytes + HEAD + head->size, 4) == pxf_crc32(0, bytes + 4, 4 + head->size))
        return pxf_png_list_chunk(reader, &chunks->notes, head->type,
                                  (pxf_blob){bytes + HEAD, head->size}, error);
    pxf_reader_flaw(reader, "the chunk '%s' fails its checksum, and is left out", head->type);
    return PXF_OK;
}

static pxf_status take_chunk(pxf_reader *reader, pxf_png_chunks *chunks, const chunk_head *head,
                             pxf_error *error)
{
    /* An animation's chunks are checked as its frames are read. */
    if (chunks->finished || is(head, "acTL") || is(head, "fcTL") || is(head, "fdAT"))
        return skip_chunk(reader->input, head, error);
    PXF_TRY(pxf_reader_expect(reader, 1, head->size, error));
    if (head->size > PXF_MAX_METADATA)
        return pxf_fail(error, PXF_ERROR_LIMIT, "a chunk is over the limit of %d MiB",
                        PXF_MAX_METADATA >> 20);
    uint8_t *bytes = malloc(HEAD + head->size + TAIL);
    pxf_status status =
        bytes ? list_bytes(reader, chunks, head, bytes, error) : pxf_fail_memory(error, "a chunk");
    free(bytes);
    return status;
}

pxf_status pxf_png_chunks_pass(pxf_reader *reader, pxf_png_chunks *chunks, pxf_error *error)
{
    for (;;) {
        chunk_head head;
        PXF_TRY(peek_head(reader->input, &head, error));
        if (!(head.type[0] & LOWER_CASE) || (is(&head, "tRNS") && !chunks->notes.after_pixels))
            return PXF_OK;
        PXF_TRY(take_chunk(reader, chunks, &head, error));
    }
}

static pxf_status read_end(pxf_reader *reader, pxf_error *error)
{
    pxf_blob rest;
    PXF_TRY(pxf_input_peek(reader->input, HEAD + TAIL, &rest.data, &rest.size, error));
    if (!pxf_blob_starts(rest, PXF_BLOB("\0\0\0\0IEND\xae\x42\x60\x82")))
        pxf_reader_flaw(reader, "its last chunk, IEND, is missing or wrong");
    pxf_input_advance(reader->input, PXF_MIN(rest.size, HEAD + TAIL));
    return pxf_reader_list_rest(reader, error);
}

static pxf_status read_rest(pxf_reader *reader, pxf_png_chunks *chunks, pxf_error *error)
{
    for (;;) {
        chunk_head head;
        PXF_TRY(pxf_png_chunks_pass(reader, chunks, error));
        PXF_TRY(peek_head(reader->input, &head, error));
        if (!is(&head, "IDAT"))
            return read_end(reader, error);
        PXF_TRY(skip_chunk(reader->input, &head, error));
    }
}

static pxf_status list_rest(pxf_reader *reader, pxf_png_chunks *chunks, pxf_error *error)
{
    pxf_error cause = {0};
    pxf_status status = read_rest(reader, chunks, &cause);
    chunks->finished = true;
    if (status == PXF_ERROR_FORMAT)
        pxf_reader_flaw(reader, "it ends inside a chunk after the picture");
    else if (status != PXF_OK)
        return pxf_fail(error, status, "%s", cause.message);
    return PXF_OK;
}

pxf_status pxf_png_chunks_look_ahead(pxf_reader *reader, pxf_png_chunks *chunks, pxf_error *error)
{
    int64_t start = pxf_input_position(reader->input), at = start - HEAD;
    uint8_t bytes[HEAD];
    chunks->notes.after_pixels = true;
    while (pxf_input_read_at(reader->input, at, bytes, HEAD, NULL) == PXF_OK) {
        chunk_head head = parse_head(bytes);
        if (is(&head, "IDAT")) {
            at += HEAD + (int64_t)head.size + TAIL;
            continue;
        }
        /* Anything unexpected is left until the pixels have proved whole. */
        if (!(head.type[0] & LOWER_CASE) && !is(&head, "IEND"))
            break;
        PXF_TRY(pxf_input_seek(reader->input, at, error));
        PXF_TRY(list_rest(reader, chunks, error));
        return pxf_input_seek(reader->input, start, error);
    }
    return PXF_OK;
}

pxf_status pxf_png_chunks_finish(pxf_reader *reader, pxf_png_chunks *chunks, pxf_error *error)
{
    chunk_head head;
    PXF_TRY(peek_head(reader->input, &head, error));
    if (is(&head, "IDAT") && head.size > 0)
        pxf_reader_flaw(reader, PXF_PNG_SURPLUS);
    return chunks->finished ? PXF_OK : list_rest(reader, chunks, error);
}
