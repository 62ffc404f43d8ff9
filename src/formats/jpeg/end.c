#include "formats/jpeg/end.h"

#include "formats/blob.h"
#include "formats/bytes.h"

#include <inttypes.h>

/* Scans look random. They may have zeros where the picture is flat, but hardly a line of text. */
enum { ZEROS_WITHIN = 64, TEXT_BYTES = 24 };

static bool is_padding(const pxf_jpeg_gap *gap)
{
    return gap->size <= PXF_JPEG_MOST_STRAY || !gap->varied;
}

/* Whether the scan was cut short, and the decoder has made pixels of what came in its place: the
 * zeros of a download that broke off, or the start of a trailer. */
static bool has_overrun(pxf_blob taken)
{
    taken.size -= PXF_MIN(taken.size, PXF_JPEG_READ_AHEAD);
    size_t text = 0;
    while (text < taken.size && taken.data[taken.size - 1 - text] >= '\t' &&
           taken.data[taken.size - 1 - text] <= '~')
        text++;
    pxf_blob last = pxf_blob_after(taken, taken.size - PXF_MIN(taken.size, ZEROS_WITHIN));
    return text >= TEXT_BYTES || pxf_blob_find(last, PXF_BLOB("\0\0\0")) ||
           pxf_blob_find(taken, PXF_BLOB("ftyp"));
}

static bool ends_in_end_marker(const pxf_input *input)
{
    uint8_t last[PXF_JPEG_MARKER_BYTES];
    int64_t at = pxf_input_size(input) - PXF_JPEG_MARKER_BYTES;
    return pxf_input_read_at(input, at, last, sizeof last, NULL) == PXF_OK && last[0] == 0xff &&
           last[1] == PXF_JPEG_END;
}

/* Whether the bytes that the decoder had no use for are more of the scan, and not a trailer. */
static bool scan_goes_on(const pxf_reader *reader, const pxf_jpeg_gap *gap)
{
    return gap->stuffed || gap->marker == PXF_JPEG_END || pxf_jpeg_is_restart(gap->marker) ||
           (gap->marker != PXF_JPEG_START && ends_in_end_marker(reader->input));
}

pxf_status pxf_jpeg_read_restart(pxf_reader *reader, pxf_jpeg_scan_end end, uint32_t number,
                                 pxf_error *error)
{
    pxf_jpeg_gap gap;
    PXF_TRY(pxf_jpeg_next_marker(reader->input, &gap, error));
    if (!gap.marker)
        return pxf_fail_format(error, "the file is truncated");
    if (!is_padding(&gap))
        return pxf_fail_format(
            error, "damaged JPEG: %" PRIu64 " extraneous bytes before a restart marker", gap.size);
    if (gap.marker != PXF_JPEG_RESTART + (int)(number % 8))
        return pxf_fail_format(error, "damaged JPEG: a restart marker is missing");
    if (gap.size > 0 || end.has_stray)
        pxf_reader_flaw(reader, "it has stray bytes between its markers");
    return PXF_OK;
}

pxf_status pxf_jpeg_read_end(pxf_reader *reader, pxf_jpeg_scan_end end, pxf_jpeg_visitor *visit,
                             pxf_jpeg_ending *ending, pxf_error *error)
{
    bool overrun = has_overrun(end.taken), in_scan = true;
    pxf_jpeg_gap gap = {.marker = end.marker};
    if (!gap.marker)
        PXF_TRY(pxf_jpeg_next_marker(reader->input, &gap, error));
    while (is_padding(&gap) || !in_scan) {
        pxf_blob data;
        PXF_TRY(pxf_jpeg_take_segment(reader->input, gap.marker, &data, error));
        if (!data.data && !pxf_jpeg_is_restart(gap.marker) && gap.marker != PXF_JPEG_END)
            break;
        if (gap.size > 0 || end.has_stray)
            pxf_reader_flaw(reader, "it has stray bytes between its markers");
        *ending = PXF_JPEG_ENDS;
        if (gap.marker == PXF_JPEG_END)
            return PXF_OK;
        if (data.data)
            PXF_TRY(visit(reader, gap.marker, data, error));
        in_scan = !data.data || gap.marker == PXF_JPEG_SCAN;
        PXF_TRY(pxf_jpeg_next_marker(reader->input, &gap, error));
    }
    if (scan_goes_on(reader, &gap))
        return pxf_fail_format(error, "damaged JPEG: %" PRIu64 " extraneous bytes after its pixels",
                               gap.size);
    if (end.arithmetic || (overrun && (gap.marker || gap.size > 0)))
        return pxf_fail_format(error, "the file is truncated");
    pxf_reader_flaw(reader, "its end marker is missing");
    *ending = gap.marker || !is_padding(&gap) ? PXF_JPEG_RUNS_ON : PXF_JPEG_STOPS;
    return PXF_OK;
}
