#include "formats/jpeg/baseline.h"

#include "formats/bytes.h"
#include "formats/jpeg/markers.h"
#include "formats/jpeg/skip.h"

#include <stdlib.h>

enum {
    HUFFMAN_TABLES = 0xc4,
    QUANTISERS = 0xdb,
    RESTART_INTERVAL = 0xdd,
    ADOBE = PXF_JPEG_APP + 14,
    ADOBE_TRANSFORM = 11, /* the place of its byte, which is 1 for YCbCr */
    BLOCK_SIDE = 8,
    MOST_COMPONENTS = 3,
    MOST_BLOCKS = 6, /* in a unit of 4:2:0 */
    NARROWEST_INTERPOLATED = 5,
};

typedef struct baseline_header {
    pxf_image planes;
    int32_t components, unit_blocks[2]; /* of luma, across and down */
    uint8_t ids[MOST_COMPONENTS];
    uint32_t quantisers_used, quantisers_given; /* a bit for each */
    int64_t restart_interval;
    bool has_table[2][2]; /* DC or AC, and then the number */
    int32_t blocks;       /* in a minimum coded unit, each with two tables */
    uint8_t dc_of[MOST_BLOCKS], ac_of[MOST_BLOCKS];
    pxf_huffman dc[2];
    pxf_skip_table ac[2];
} baseline_header;

static bool read_frame(baseline_header *found, pxf_blob data)
{
    static const pxf_layout layouts[0x23] = {
        [0x11] = PXF_YUV444P, [0x21] = PXF_YUV422P, [0x22] = PXF_YUV420P};
    const int32_t count = data.size > 5 ? data.data[5] : 0;
    if (found->components || (count != 1 && count != 3) || data.size != 6 + 3 * (size_t)count ||
        data.data[0] != 8)
        return false;
    const uint8_t *component = data.data + 6, sampling = component[1];
    if (sampling >= PXF_COUNT(layouts) || !layouts[sampling] || (count == 1 && sampling != 0x11))
        return false;
    for (int32_t c = 0; c < count; c++, component += 3) {
        found->ids[c] = component[0];
        /* Other numbers may name the channels of RGB. */
        if (component[0] != found->ids[0] + c || found->ids[0] > 1 || (c && component[1] != 0x11) ||
            component[2] > 3)
            return false;
        found->quantisers_used |= 1U << component[2];
    }
    found->components = count;
    found->unit_blocks[0] = sampling >> 4;
    found->unit_blocks[1] = sampling & 15;
    found->planes = (pxf_image){.height = (int32_t)pxf_get_be(data.data + 1, 2),
                                .width = (int32_t)pxf_get_be(data.data + 3, 2),
                                .layout = count == 1 ? PXF_GRAY : layouts[sampling]};
    if (count == 3) {
        found->planes.matrix = PXF_MATRIX_BT601;
        found->planes.range = PXF_RANGE_FULL;
        found->planes.site = PXF_SITE_CENTER;
    }
    /* libjpeg repeats the chroma of so narrow a picture, where a chain would interpolate it. */
    const int32_t narrowest = found->unit_blocks[0] > 1 ? NARROWEST_INTERPOLATED : 1;
    return found->planes.width >= narrowest && found->planes.height;
}

static bool read_quantisers(baseline_header *found, pxf_blob data)
{
    const size_t bytes = 1 + BLOCK_SIDE * BLOCK_SIDE;
    for (; data.size >= bytes && data.data[0] < 4; data = pxf_blob_after(data, bytes))
        found->quantisers_given |= 1U << data.data[0];
    return data.size == 0;
}

static bool read_tables(baseline_header *found, pxf_blob data)
{
    while (data.size) {
        const int32_t is_ac = data.data[0] >> 4, number = data.data[0] & 15;
        data = pxf_blob_after(data, 1);
        /* A table that is given again is rare, and many of them would be slow to prepare. */
        if (is_ac > 1 || number > 1 || found->has_table[is_ac][number] ||
            data.size < PXF_HUFFMAN_LONGEST)
            return false;
        const pxf_blob symbols = pxf_blob_after(data, PXF_HUFFMAN_LONGEST);
        const int32_t count = pxf_huffman_read(
            is_ac ? &found->ac[number].codes : &found->dc[number], is_ac, data.data, symbols);
        if (count < 0)
            return false;
        if (is_ac)
            pxf_skip_prepare(&found->ac[number]);
        data = pxf_blob_after(symbols, (size_t)count);
        found->has_table[is_ac][number] = true;
    }
    return true;
}

static bool read_scan_header(baseline_header *found, pxf_blob data)
{
    static const uint8_t whole_spectrum[] = {0, 63, 0};
    const size_t count = (size_t)found->components;
    if (!count || data.size != 1 + 2 * count + sizeof whole_spectrum || data.data[0] != count ||
        memcmp(data.data + 1 + 2 * count, whole_spectrum, sizeof whole_spectrum) != 0)
        return false;
    for (size_t c = 0; c < count; c++) {
        const uint8_t id = data.data[1 + 2 * c], tables = data.data[2 + 2 * c];
        const int32_t dc = tables >> 4, ac = tables & 15;
        if (id != found->ids[c] || dc > 1 || ac > 1 || !found->has_table[0][dc] ||
            !found->has_table[1][ac])
            return false;
        for (int32_t i = c ? 1 : found->unit_blocks[0] * found->unit_blocks[1]; i > 0; i--) {
            found->dc_of[found->blocks] = (uint8_t)dc;
            found->ac_of[found->blocks++] = (uint8_t)ac;
        }
    }
    return !(found->quantisers_used & ~found->quantisers_given);
}

static bool read_segment(baseline_header *found, int marker, pxf_blob data)
{
    switch (marker) {
    case PXF_JPEG_FRAME:
        return read_frame(found, data);
    case QUANTISERS:
        return read_quantisers(found, data);
    case HUFFMAN_TABLES:
        return read_tables(found, data);
    case PXF_JPEG_SCAN:
        return read_scan_header(found, data);
    case RESTART_INTERVAL:
        found->restart_interval = data.size == 2 ? pxf_get_be(data.data, 2) : 0;
        return data.size == 2;
    case ADOBE:
        return !pxf_blob_starts(data, PXF_BLOB("Adobe")) ||
               (data.size > ADOBE_TRANSFORM && data.data[ADOBE_TRANSFORM] == 1);
    default:
        return pxf_jpeg_is_metadata(marker);
    }
}

/* Takes the segments off `rest`, up to the scan's first byte. */
static bool read_header(baseline_header *found, pxf_blob *rest)
{
    const size_t head = PXF_JPEG_MARKER_BYTES + PXF_JPEG_LENGTH_BYTES;
    for (int marker = PXF_JPEG_START; marker != PXF_JPEG_SCAN;) {
        if (rest->size < head || rest->data[0] != 0xff)
            return false;
        marker = rest->data[1];
        const size_t end = PXF_JPEG_MARKER_BYTES +
                           pxf_get_be(rest->data + PXF_JPEG_MARKER_BYTES, PXF_JPEG_LENGTH_BYTES);
        if (end < head || end > rest->size ||
            !read_segment(found, marker, (pxf_blob){rest->data + head, end - head}))
            return false;
        *rest = pxf_blob_after(*rest, end);
    }
    return true;
}

/* Takes the bytes up to the next marker, and that, and copies them without their stuffing. */
static int take_run(pxf_blob *rest, uint8_t *run, size_t *size)
{
    for (*size = 0; rest->size >= PXF_JPEG_MARKER_BYTES; ++*size) {
        const uint8_t *at = memchr(rest->data, 0xff, rest->size - 1);
        if (!at)
            break;
        const size_t before = (size_t)(at - rest->data);
        memcpy(run + *size, rest->data, before + 1);
        *size += before;
        *rest = pxf_blob_after(*rest, before + PXF_JPEG_MARKER_BYTES);
        if (at[1])
            return at[1];
    }
    return PXF_JPEG_NO_MARKER;
}

/* Whether a run holds exactly so many units. */
static bool holds(const baseline_header *found, pxf_blob run, int64_t count)
{
    const uint8_t *end = run.data + run.size;
    pxf_bit_reader reader = {.next = run.data};
    int32_t difference;
    for (int64_t i = 0; i < count; i++)
        for (int32_t block = 0; block < found->blocks; block++)
            if (pxf_skip_block(&reader, &found->dc[found->dc_of[block]],
                               &found->ac[found->ac_of[block]], &difference) != PXF_BLOCK_SOUND ||
                pxf_bits_before(&reader, end) < 0)
                return false;
    return pxf_bits_before(&reader, end) < 8;
}

static bool check_scan(const baseline_header *found, pxf_blob *rest, uint8_t *run)
{
    const int32_t width = BLOCK_SIDE * found->unit_blocks[0],
                  height = BLOCK_SIDE * found->unit_blocks[1];
    int64_t units = (int64_t)((found->planes.width + width - 1) / width) *
                    ((found->planes.height + height - 1) / height);
    for (int number = 0; units > 0; number++) {
        const int64_t count =
            found->restart_interval ? PXF_MIN(found->restart_interval, units) : units;
        units -= count;
        size_t size;
        if (take_run(rest, run, &size) != (units ? PXF_JPEG_RESTART + number % 8 : PXF_JPEG_END))
            return false;
        memset(run + size, 0, PXF_BLOCK_MOST_BYTES);
        if (!holds(found, (pxf_blob){run, size}, count))
            return false;
    }
    return true;
}

bool pxf_jpeg_is_sound_baseline(pxf_blob *file, pxf_image *planes)
{
    if (!pxf_blob_starts(*file, PXF_BLOB("\xff\xd8")))
        return false;
    pxf_blob rest = pxf_blob_after(*file, PXF_JPEG_MARKER_BYTES);
    baseline_header *found = calloc(1, sizeof *found);
    uint8_t *run =
        found && read_header(found, &rest) ? malloc(rest.size + PXF_BLOCK_MOST_BYTES) : NULL;
    const bool sound = run && check_scan(found, &rest, run);
    if (sound) {
        *planes = found->planes;
        file->size -= rest.size;
    }
    free(run);
    free(found);
    return sound;
}
