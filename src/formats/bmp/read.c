/* Windows and OS/2 bitmaps. Rows are fetched from where they lie, so bottom-up files stream too. */
#include "formats/bmp/bmp.h"
#include "formats/bytes.h"
#include "formats/ifd.h"

#include <math.h>

enum { CORE_HEADER = 12, ALPHA_FIELDS = 6, BAND_BYTES = 256 << 10 };

/* The OS/2 meanings of PXF_BMP_FIELDS and PXF_BMP_JPEG, told apart by the number of bits. */
enum { HUFFMAN = 256, RLE24 };

/* In the newest layout, with zeros for what the file's version lacks. */
typedef struct header {
    uint8_t bytes[PXF_BMP_V5_HEADER];
    uint32_t size, compression;
} header;

static uint32_t field(const header *info, int offset)
{
    return pxf_get_le(info->bytes + offset, 4);
}

static pxf_status read_header(pxf_reader *reader, pxf_bmp *bmp, header *info, pxf_error *error)
{
    uint8_t start[PXF_BMP_FILE_HEADER + 4];
    PXF_TRY(pxf_input_read(reader->input, start, sizeof start, error));
    bmp->data = pxf_get_le(start + 10, 4);
    info->size = pxf_get_le(start + PXF_BMP_FILE_HEADER, 4);
    if (info->size < CORE_HEADER || info->size > PXF_BMP_V5_HEADER)
        return pxf_fail_format(error, "damaged BMP: a header of %u bytes", info->size);
    PXF_TRY(pxf_input_read(reader->input, info->bytes + 4, info->size - 4, error));
    if (info->size == CORE_HEADER) {
        memcpy(info->bytes + PXF_BMP_PLANES, info->bytes + 8, 4);
        pxf_put_number(info->bytes + PXF_BMP_HEIGHT, 4, false, pxf_get_le(info->bytes + 6, 2));
        memset(info->bytes + 6, 0, 2);
    }
    bmp->bits = (int)pxf_get_le(info->bytes + PXF_BMP_BITS, 2);
    info->compression = field(info, PXF_BMP_COMPRESSION);
    if (pxf_get_le(info->bytes + PXF_BMP_PLANES, 2) != 1 || info->compression > ALPHA_FIELDS)
        return pxf_fail_format(error, "damaged or unsupported BMP: compression %u in %u planes",
                               info->compression, pxf_get_le(info->bytes + PXF_BMP_PLANES, 2));
    if (info->compression == PXF_BMP_FIELDS && bmp->bits == 1)
        info->compression = HUFFMAN;
    if (info->compression == PXF_BMP_JPEG && bmp->bits == 24 && info->size <= 64)
        info->compression = RLE24;
    return PXF_OK;
}

static bool suits(uint32_t compression, int bits)
{
    switch (compression) {
    case PXF_BMP_PLAIN:
        return bits == 24 || (bits > 0 && bits <= 64 && (bits & (bits - 1)) == 0);
    case PXF_BMP_RLE8:
        return bits == 8;
    case PXF_BMP_RLE4:
        return bits == 4;
    case PXF_BMP_FIELDS:
    case ALPHA_FIELDS:
        return bits == 16 || bits == 24 || bits == 32;
    default:
        return true;
    }
}

static pxf_status read_palette(pxf_reader *reader, pxf_bmp *bmp, const header *info,
                               pxf_layout *layout, pxf_error *error)
{
    size_t entry = info->size == CORE_HEADER ? 3 : 4;
    uint32_t stated = field(info, PXF_BMP_COLOURS), most = 1U << bmp->bits;
    int64_t room = (bmp->data - pxf_input_position(reader->input)) / (int64_t)entry;
    if (room < 1 || stated > room)
        return pxf_fail_format(error, "damaged BMP: the palette runs into the pixels");
    bmp->colours = (uint32_t)PXF_MIN(stated ? stated : room, most);
    *layout = PXF_GRAY;
    for (uint32_t i = 0; i < bmp->colours; i++) {
        uint8_t *colour = bmp->palette[i];
        PXF_TRY(pxf_input_read(reader->input, colour, entry, error));
        colour[3] = 255;
        if (colour[0] != colour[1] || colour[1] != colour[2])
            *layout = PXF_BGR;
    }
    return PXF_OK;
}

static pxf_status read_masks(pxf_reader *reader, pxf_bmp *bmp, header *info, pxf_type *type,
                             pxf_error *error)
{
    static const uint32_t usual[2][3] = {{0x1f, 0x3e0, 0x7c00}, {0xff, 0xff00, 0xff0000}};
    if (info->compression != PXF_BMP_FIELDS && info->compression != ALPHA_FIELDS) {
        memcpy(bmp->masks, usual[bmp->bits > 16], sizeof usual[0]);
        return PXF_OK;
    }
    uint32_t needed = PXF_BMP_MASKS + (info->compression == ALPHA_FIELDS ? 16 : 12);
    if (info->size < needed)
        PXF_TRY(
            pxf_input_read(reader->input, info->bytes + info->size, needed - info->size, error));
    for (int c = 0; c < 4; c++) {
        uint32_t mask = bmp->masks[c] = field(info, PXF_BMP_MASKS + 4 * (c < 3 ? 2 - c : 3));
        uint32_t max = mask ? mask >> __builtin_ctz(mask) : 0;
        if ((max & (max + 1)) != 0 || (uint64_t)mask >> bmp->bits != 0)
            return pxf_fail_format(error, "damaged BMP: the channel mask %#x", mask);
        if (max > UINT8_MAX)
            *type = PXF_U16;
    }
    return PXF_OK;
}

/* OS/2's Huffman coding is that of a fax, which the TIFF reader knows: wrap the data for it. */
static pxf_status open_huffman(pxf_reader *reader, const pxf_bmp *bmp, pxf_error *error)
{
    enum { DATA_START = 256, FAX_GROUP_3 = 3, PALETTE = 3, BOTTOM_LEFT = 4 };
    uint32_t size = (uint32_t)PXF_MIN(pxf_input_size(reader->input) - bmp->data, INT32_MAX);
    uint16_t palette[6];
    for (int i = 0; i < 6; i++)
        palette[i] = (uint16_t)(257 * bmp->palette[i % 2][2 - i / 2]);
    pxf_ifd ifd = {.arena = &reader->arena};
    pxf_ifd_add_long(&ifd, PXF_TAG_WIDTH, (uint32_t)reader->info.shape.width);
    pxf_ifd_add_long(&ifd, PXF_TAG_HEIGHT, (uint32_t)reader->info.shape.height);
    pxf_ifd_add_shorts(&ifd, PXF_TAG_BITS, 1, 1);
    pxf_ifd_add_shorts(&ifd, PXF_TAG_COMPRESSION, 1, FAX_GROUP_3);
    pxf_ifd_add_shorts(&ifd, PXF_TAG_PHOTOMETRIC, 1, PALETTE);
    pxf_ifd_add_shorts(&ifd, PXF_TAG_ORIENTATION, 1, bmp->top_down ? 1 : BOTTOM_LEFT);
    pxf_ifd_add(&ifd, PXF_TAG_PALETTE, PXF_IFD_SHORT, PXF_COUNT(palette), palette);
    pxf_ifd_add_resolution(&ifd, &reader->info.metadata);
    pxf_ifd_add_long(&ifd, PXF_TAG_STRIP_SIZES, size);
    pxf_ifd_add_long(&ifd, PXF_TAG_STRIP_OFFSETS, DATA_START);

    uint8_t *tiff;
    PXF_TRY(pxf_reader_allocate(reader, DATA_START + (uint64_t)size, "Huffman data", &tiff, error));
    pxf_text head = {0};
    pxf_ifd_write_header(&head, false, PXF_IFD_HEADER);
    pxf_ifd_write(&ifd, &head, false, 0);
    bool failed = head.failed || reader->arena.failed;
    if (!failed)
        memcpy(tiff, head.data, head.length);
    pxf_text_free(&head);
    if (failed)
        return pxf_fail_memory(error, "Huffman data");
    PXF_TRY(pxf_input_read(reader->input, tiff + DATA_START, size, error));
    PXF_TRY(pxf_input_open_memory(tiff, DATA_START + (size_t)size, reader->name, &reader->own_input,
                                  error));
    reader->input = reader->own_input;
    return pxf_reader_delegate(reader, "tiff", error);
}

/* Some programs do not pad the last row. */
static pxf_status open_rows(pxf_reader *reader, pxf_error *error)
{
    const pxf_bmp *bmp = reader->state;
    const pxf_image *shape = &reader->info.shape;
    uint64_t row_bytes = pxf_bmp_row_bytes(shape->width, bmp->bits);
    uint64_t padding = row_bytes - ((uint64_t)shape->width * (uint64_t)bmp->bits + 7) / 8;
    uint64_t size = row_bytes * (uint64_t)shape->height;
    PXF_TRY(pxf_reader_expect(reader, 1, size - padding, error));
    int64_t end = bmp->data + (int64_t)size;
    if (end > pxf_input_size(reader->input)) {
        pxf_reader_flaw(reader, "its last row is not padded");
        return PXF_OK;
    }
    PXF_TRY(pxf_input_seek(reader->input, PXF_MAX(end, bmp->profile_end), error));
    return pxf_reader_list_rest(reader, error);
}

static pxf_status open_pixels(pxf_reader *reader, uint32_t compression, pxf_error *error)
{
    const pxf_bmp *bmp = reader->state;
    if (bmp->data < pxf_input_position(reader->input))
        return pxf_fail_format(error, "damaged BMP: the pixels start inside the header");
    PXF_TRY(pxf_input_seek(reader->input, bmp->data, error));
    switch (compression) {
    case PXF_BMP_JPEG:
        return pxf_reader_delegate(reader, "jpeg", error);
    case PXF_BMP_PNG:
        return pxf_reader_delegate(reader, "png", error);
    case HUFFMAN:
        return open_huffman(reader, bmp, error);
    case PXF_BMP_RLE4:
    case PXF_BMP_RLE8:
    case RLE24:
        return pxf_bmp_index_runs(reader, error);
    default:
        return open_rows(reader, error);
    }
}

static pxf_status open_bmp(pxf_reader *reader, pxf_error *error)
{
    pxf_bmp *bmp = reader->state;
    header info = {0};
    PXF_TRY(pxf_input_make_seekable(reader->input, error));
    PXF_TRY(read_header(reader, bmp, &info, error));
    int64_t height = (int32_t)field(&info, PXF_BMP_HEIGHT);
    bmp->top_down = height < 0;
    PXF_TRY(pxf_reader_set_shape(reader, (int32_t)field(&info, PXF_BMP_WIDTH),
                                 bmp->top_down ? -height : height, PXF_U8, PXF_BGR, error));
    if (!suits(info.compression, bmp->bits))
        return pxf_fail_format(error, "damaged BMP: %d bits a pixel with compression %u", bmp->bits,
                               info.compression);
    pxf_image *shape = &reader->info.shape;
    bool embeds = info.compression == PXF_BMP_JPEG || info.compression == PXF_BMP_PNG;
    if (bmp->bits <= 8 && !embeds)
        PXF_TRY(read_palette(reader, bmp, &info, &shape->layout, error));
    else
        PXF_TRY(read_masks(reader, bmp, &info, &shape->type, error));
    if (bmp->masks[3] || bmp->bits == 64)
        shape->layout = PXF_BGRA;
    if (bmp->bits == 64)
        shape->type = PXF_U16;
    PXF_TRY(pxf_bmp_read_metadata(reader, info.bytes, error));
    return open_pixels(reader, info.compression, error);
}

static bool unpack_indices(const pxf_bmp *bmp, const pxf_image *shape, const uint8_t *stored,
                           uint8_t *row)
{
    uint32_t highest = 0;
    for (size_t x = 0; x < (size_t)shape->width; x++) {
        uint32_t index = bmp->bits == 8 ? stored[x] : pxf_get_field(stored, x, bmp->bits);
        highest = PXF_MAX(highest, index);
        if (shape->layout == PXF_GRAY)
            row[x] = bmp->palette[index][0];
        else
            memcpy(row + 3 * x, bmp->palette[index], 3);
    }
    return highest < bmp->colours;
}

static void unpack_fields(const pxf_bmp *bmp, const pxf_image *shape, const uint8_t *stored,
                          uint8_t *row)
{
    size_t channels = bmp->masks[3] ? 4 : 3, step = (size_t)bmp->bits / 8;
    if (step == channels && bmp->masks[0] == 0xff && bmp->masks[1] == 0xff00 &&
        bmp->masks[2] == 0xff0000 && (channels == 3 || bmp->masks[3] == 0xff000000)) {
        memcpy(row, stored, pxf_image_row_bytes(shape));
        return;
    }
    uint32_t to_max = (uint32_t)pxf_type_max(shape->type);
    for (size_t c = 0; c < channels; c++) {
        int shift = bmp->masks[c] ? __builtin_ctz(bmp->masks[c]) : 0;
        uint32_t max = bmp->masks[c] >> shift;
        bool whole_byte = max == to_max && max == UINT8_MAX && shift % 8 == 0;
        for (size_t x = 0; whole_byte && x < (size_t)shape->width; x++)
            row[x * channels + c] = stored[x * step + (size_t)shift / 8];
        for (size_t x = 0; !whole_byte && x < (size_t)shape->width; x++) {
            uint32_t value = pxf_get_le(stored + x * step, (int)step) >> shift & max;
            pxf_put_sample(row, x * channels + c, shape->type,
                           max ? pxf_rescale(value, max, to_max) : 0);
        }
    }
}

/* Linear light, as signed numbers with 13 bits of fraction. */
static void unpack_fixed_point(const pxf_image *shape, const uint8_t *stored, uint8_t *row)
{
    for (size_t i = 0; i < 4 * (size_t)shape->width; i++) {
        double value = fmin(fmax((int16_t)pxf_get_le(stored + 2 * i, 2) / 8192.0, 0), 1);
        if (i % 4 != 3)
            value = pxf_srgb_encode(value);
        pxf_put_sample(row, i, PXF_U16, (uint32_t)lrint(value * UINT16_MAX));
    }
}

/* Bits that no mask names mean nothing by the rules, but many programs put alpha there. */
static void look_at_spare_bits(pxf_reader *reader, size_t pixels)
{
    pxf_bmp *bmp = reader->state;
    uint32_t spare = ~(bmp->masks[0] | bmp->masks[1] | bmp->masks[2]), any = 0, all = UINT32_MAX;
    for (size_t i = 0; i < pixels; i++) {
        uint32_t pixel;
        memcpy(&pixel, bmp->band + 4 * i, sizeof pixel);
        any |= pixel;
        all &= pixel;
    }
    bmp->ever_set |= pxf_get_le((const uint8_t *)&any, 4) & spare;
    bmp->ever_clear |= ~pxf_get_le((const uint8_t *)&all, 4) & spare;
    bmp->has_spare_bits = bmp->ever_set && bmp->ever_clear;
    if (bmp->has_spare_bits)
        PXF_READER_LIST(reader, (pxf_part){.kind = PXF_PART_BAND}, "an unnamed fourth channel");
}

static pxf_status read_bands(pxf_reader *reader, uint8_t *rows, ptrdiff_t stride, int32_t count,
                             pxf_error *error)
{
    pxf_bmp *bmp = reader->state;
    const pxf_image *shape = &reader->info.shape;
    size_t size = pxf_bmp_row_bytes(shape->width, bmp->bits);
    int32_t band = PXF_MIN((int32_t)PXF_MAX(BAND_BYTES / size, 1), shape->height);
    if (!bmp->band)
        PXF_TRY(pxf_reader_allocate(reader, size * band, "a row", &bmp->band, error));
    for (int32_t y = 0; y < count; y += band) {
        int32_t some = PXF_MIN(band, count - y), top = reader->row + y;
        int64_t first = bmp->top_down ? top : shape->height - top - some;
        int64_t at = bmp->data + first * (int64_t)size, left = pxf_input_size(reader->input) - at;
        PXF_TRY(pxf_input_read_at(reader->input, at, bmp->band,
                                  PXF_MIN(size * (size_t)some, (size_t)left), error));
        if (bmp->bits == 32 && !bmp->masks[3] && !bmp->has_spare_bits)
            look_at_spare_bits(reader, size / 4 * (size_t)some);
        for (int32_t i = 0; i < some; i++) {
            const uint8_t *stored = bmp->band + size * (size_t)(bmp->top_down ? i : some - 1 - i);
            uint8_t *row = rows + (y + i) * stride;
            if (bmp->bits == 64)
                unpack_fixed_point(shape, stored, row);
            else if (bmp->bits > 8)
                unpack_fields(bmp, shape, stored, row);
            else if (!unpack_indices(bmp, shape, stored, row))
                return pxf_fail_format(error, "damaged BMP: a colour is not in the palette");
        }
    }
    return PXF_OK;
}

static pxf_status read_bmp(pxf_reader *reader, uint8_t *rows, ptrdiff_t stride, int32_t count,
                           pxf_error *error)
{
    const pxf_bmp *bmp = reader->state;
    if (!bmp->runs)
        return read_bands(reader, rows, stride, count, error);
    /* In the file's order, which the input's buffer serves best. */
    int32_t first = bmp->top_down ? reader->row : reader->info.shape.height - reader->row - count;
    for (int32_t i = 0; i < count; i++)
        PXF_TRY(pxf_bmp_read_runs(reader, first + i,
                                  rows + (bmp->top_down ? i : count - 1 - i) * stride, error));
    return PXF_OK;
}

const pxf_decoder pxf_bmp_decoder = {sizeof(pxf_bmp), open_bmp, .read = read_bmp};
