/* Nothing in an AVIF's boxes says that it is lossless, so this reads AV1's headers as far as the
 * first frame's quantizer. The names are those of the AV1 specification's section 5. */
#include "formats/modules/av1.h"
#include "formats/bytes.h"

enum { OBU_SEQUENCE_HEADER = 1, OBU_FRAME_HEADER = 3, OBU_FRAME = 6, SELECT = 2 };

typedef struct bits {
    pxf_blob bytes;
    size_t at;
    bool lost; /* past the end, or in syntax that no encoder of pictures uses */
} bits;

typedef struct sequence {
    bool reduced, large_superblocks, superres, monochrome, separate_uv_delta_q;
    uint32_t width, height, screen_content_tools, integer_mv, order_hint_bits;
} sequence;

static uint32_t take(bits *in, uint32_t count)
{
    uint32_t value = 0;
    for (; count > 0; count--, in->at++) {
        in->lost |= in->at / 8 >= in->bytes.size;
        value = value << 1 | (in->lost ? 0 : pxf_get_field(in->bytes.data, in->at, 1));
    }
    return value;
}

static void expect(bits *in, uint32_t count, uint32_t value)
{
    uint32_t found = take(in, count);
    in->lost |= found != value;
}

static void skip_operating_points(bits *in)
{
    expect(in, 1, 0); /* timing_info_present_flag */
    bool display_delays = take(in, 1);
    for (uint32_t left = take(in, 5) + 1; left > 0; left--) {
        take(in, 12);
        if (take(in, 5) > 7) /* a level that has tiers */
            take(in, 1);
        if (display_delays && take(in, 1))
            take(in, 4);
    }
}

static void read_inter_tools(bits *in, sequence *header)
{
    take(in, 4);
    bool order_hints = take(in, 1);
    take(in, order_hints ? 2 : 0);
    header->screen_content_tools = take(in, 1) ? SELECT : take(in, 1);
    if (header->screen_content_tools)
        header->integer_mv = take(in, 1) ? SELECT : take(in, 1);
    header->order_hint_bits = order_hints ? take(in, 3) + 1 : 0;
}

static void read_color_config(bits *in, uint32_t profile, sequence *header)
{
    enum { SRGB_AS_GBR = 1 << 16 | 13 << 8 };
    bool twelve_bits = take(in, 1) && profile == 2 && take(in, 1);
    header->monochrome = profile != 1 && take(in, 1);
    uint32_t description = take(in, 1) ? take(in, 24) : 0;
    if (header->monochrome)
        return;
    if (description != SRGB_AS_GBR) {
        take(in, 1); /* color_range */
        bool subsampled_both_ways = profile == 0 || (twelve_bits && take(in, 1) && take(in, 1));
        take(in, subsampled_both_ways ? 2 : 0);
    }
    header->separate_uv_delta_q = take(in, 1);
}

static sequence read_sequence_header(bits *in)
{
    sequence header = {.screen_content_tools = SELECT, .integer_mv = SELECT};
    uint32_t profile = take(in, 3);
    take(in, 1);
    header.reduced = take(in, 1);
    if (header.reduced)
        take(in, 5);
    else
        skip_operating_points(in);
    uint32_t width_bits = take(in, 4) + 1, height_bits = take(in, 4) + 1;
    header.width = take(in, width_bits) + 1;
    header.height = take(in, height_bits) + 1;
    expect(in, header.reduced ? 0 : 1, 0); /* frame_id_numbers_present_flag */
    header.large_superblocks = take(in, 1);
    take(in, 2);
    if (!header.reduced)
        read_inter_tools(in, &header);
    header.superres = take(in, 1);
    take(in, 2);
    read_color_config(in, profile, &header);
    return header;
}

static uint32_t tile_log2(uint32_t size, uint32_t target)
{
    uint32_t power = 0;
    while ((uint64_t)size << power < target)
        power++;
    return power;
}

static uint32_t take_increments(bits *in, uint32_t least, uint32_t superblocks)
{
    while (least < tile_log2(1, PXF_MIN(superblocks, 64)) && take(in, 1))
        least++;
    return least;
}

static void skip_tile_info(bits *in, const sequence *header)
{
    uint32_t side = header->large_superblocks ? 128 : 64;
    uint32_t columns = (header->width + side - 1) / side, rows = (header->height + side - 1) / side;
    uint32_t least = tile_log2(4096 * 2304 / side / side, columns * rows);
    expect(in, 1, 1); /* uniform_tile_spacing_flag */
    uint32_t across = take_increments(in, tile_log2(4096 / side, columns), columns);
    uint32_t down = take_increments(in, least > across ? least - across : 0, rows);
    take(in, across + down > 0 ? across + down + 2 : 0);
}

static bool frame_is_lossless(bits *in, const sequence *header)
{
    if (!header->reduced)
        expect(in, 4, 1); /* a new key frame, which is shown */
    bool disable_cdf_update = take(in, 1);
    bool screen_content =
        header->screen_content_tools == SELECT ? take(in, 1) : header->screen_content_tools;
    take(in, screen_content && header->integer_mv == SELECT);
    expect(in, header->reduced ? 0 : 1, 0); /* frame_size_override_flag */
    take(in, header->order_hint_bits);
    expect(in, header->superres, 0);
    take(in, take(in, 1) ? 32 : 0); /* a render size */
    take(in, screen_content);       /* allow_intrabc */
    take(in, !header->reduced && !disable_cdf_update);
    skip_tile_info(in, header);
    expect(in, 8, 0); /* base_q_idx */
    /* No delta for any plane, no matrices, no segments. */
    expect(in, header->monochrome ? 3 : 5 + header->separate_uv_delta_q, 0);
    return !in->lost;
}

bool pxf_av1_is_lossless(pxf_blob data)
{
    bits in = {.bytes = data};
    sequence header = {0};
    while (!in.lost) {
        uint32_t head = take(&in, 8), type = head >> 3 & 15;
        take(&in, head & 4 ? 8 : 0);
        uint64_t size = head & 2 ? 0 : data.size;
        for (uint32_t shift = 0, more = head & 2; more && shift < 56; shift += 7) {
            more = take(&in, 1);
            size |= (uint64_t)take(&in, 7) << shift;
        }
        size_t next = in.at + 8 * (size_t)PXF_MIN(size, data.size);
        if (type == OBU_SEQUENCE_HEADER)
            header = read_sequence_header(&in);
        else if (type == OBU_FRAME || type == OBU_FRAME_HEADER)
            return header.width > 0 && frame_is_lossless(&in, &header);
        in.at = next;
    }
    return false;
}
