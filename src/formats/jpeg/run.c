#include "formats/jpeg/run.h"

void pxf_jpeg_run_open(pxf_jpeg_run *run, pxf_input *input)
{
    run->bits = (pxf_bit_reader){.next = run->bytes};
    run->limit = run->end = run->bytes;
    run->complete = run->truncated = false;
    run->input = input;
    run->copied = 0;
}

static pxf_status check_overrun(const pxf_jpeg_run *run, pxf_error *error)
{
    if (pxf_bits_before(&run->bits, run->end) >= 0)
        return PXF_OK;
    return pxf_fail_format(error, run->truncated ? "the file is truncated"
                                                 : "damaged JPEG: a premature end of its scan");
}

/* How many of the input's bytes the last `count` of the run have been. */
static size_t stuffed_size(const pxf_jpeg_run *run, size_t count)
{
    size_t size = count;
    for (const uint8_t *at = run->end - count; at < run->end; at++)
        size += *at == 0xff;
    return size;
}

/* Copies what is at hand, until the buffer is full or the run ends. */
static void unstuff(pxf_jpeg_run *run, pxf_blob given)
{
    const uint8_t *const full = run->bytes + PXF_JPEG_RUN_BYTES;
    pxf_blob rest = pxf_blob_after(given, run->copied);
    while (run->end < full && rest.size > 0) {
        const size_t most = PXF_MIN(rest.size, (size_t)(full - run->end));
        const uint8_t *mark = memchr(rest.data, 0xff, most);
        const size_t plain = mark ? (size_t)(mark - rest.data) : most;
        memcpy(run->end, rest.data, plain);
        run->end += plain;
        rest = pxf_blob_after(rest, plain);
        if (!mark || rest.size < 2 || (run->complete = mark[1] != 0))
            break;
        *run->end++ = 0xff;
        rest = pxf_blob_after(rest, 2);
    }
    run->copied = given.size - rest.size;
}

pxf_status pxf_jpeg_run_fetch(pxf_jpeg_run *run, pxf_error *error)
{
    /* Only a reader that has passed the end comes beyond the limit of a complete run. */
    PXF_TRY(check_overrun(run, error));
    assert(!run->complete);
    const size_t unread = (size_t)(run->end - run->bits.next);
    memmove(run->bytes, run->bits.next, unread);
    run->bits.next = run->bytes;
    run->end = run->bytes + unread;
    /* The input keeps what may go back to it, and what shows how the scan ended. */
    const size_t kept = 2 * (unread + sizeof run->bits.bits) + PXF_JPEG_LOOK_BACK;
    pxf_input_advance(run->input, run->copied - PXF_MIN(run->copied, kept));
    run->copied = PXF_MIN(run->copied, kept);
    /* A pipe is not asked for more than a block may need. */
    while (!run->complete && run->end <= run->bytes + PXF_BLOCK_MOST_BYTES) {
        const size_t wanted = run->copied + PXF_JPEG_MARKER_BYTES;
        pxf_blob given;
        PXF_TRY(pxf_input_peek(run->input, wanted, &given.data, &given.size, error));
        unstuff(run, given);
        if (given.size < wanted)
            run->complete = run->truncated = true;
    }
    run->limit = run->end - PXF_BLOCK_MOST_BYTES;
    if (run->complete) {
        memset(run->end, 0, PXF_BLOCK_MOST_BYTES + sizeof run->bits.bits);
        run->limit = run->end + sizeof run->bits.bits;
    }
    return PXF_OK;
}

pxf_status pxf_jpeg_run_close(pxf_jpeg_run *run, pxf_jpeg_scan_end *end, pxf_error *error)
{
    PXF_TRY(check_overrun(run, error));
    const int64_t unused = pxf_bits_before(&run->bits, run->end) / 8;
    const size_t size =
        run->copied - stuffed_size(run, (size_t)PXF_MAX(unused - (PXF_JPEG_READ_AHEAD - 1), 0));
    pxf_blob given;
    PXF_TRY(pxf_input_peek(run->input, size, &given.data, &given.size, error));
    pxf_input_advance(run->input, size);
    const size_t shown = PXF_MIN(size, PXF_JPEG_LOOK_BACK);
    *end =
        (pxf_jpeg_scan_end){.taken = {given.data + size - shown, shown}, .has_stray = unused > 0};
    return PXF_OK;
}
