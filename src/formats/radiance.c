/* Radiance pictures: three mantissas and one exponent for each pixel, usually run-length coded. */
#include "formats/bytes.h"
#include "formats/cursor.h"
#include "formats/radiance_header.h"

#include <math.h>

enum { MIN_CODED_WIDTH = 8, MAX_CODED_WIDTH = 0x7fff, RUN = 128, MIN_RUN = 4, EXPONENT_BIAS = 136 };

typedef struct radiance_reader {
    uint8_t *pixels; /* one row, as stored */
} radiance_reader;

/* Reads an axis such as "-Y 480", and returns 2 for X, plus 1 if it runs left or up. */
static int read_axis(pxf_cursor *cursor, uint32_t *size)
{
    static const char *const axes[] = {"-Y", "+Y", "+X", "-X"};
    char word[4];
    pxf_cursor_word(cursor, word, sizeof word);
    *size = pxf_cursor_number(cursor);
    for (int axis = 0; axis < 4; axis++)
        if (strcmp(word, axes[axis]) == 0)
            return axis;
    pxf_cursor_fail(cursor, "damaged Radiance picture: the size is missing");
    return 0;
}

static pxf_status open_reader(pxf_reader *reader, pxf_error *error)
{
    /* By the axis from row to row, and the axis along a row. */
    static const int8_t orientations[4][4] = {{0, 0, 1, 2}, {0, 0, 4, 3}, {5, 8}, {6, 7}};
    PXF_TRY(pxf_radiance_read_header(reader, error));
    pxf_cursor cursor = {.input = reader->input, .error = error};
    char line[1];
    uint32_t width, height;
    int down = read_axis(&cursor, &height), across = read_axis(&cursor, &width);
    pxf_cursor_line(&cursor, line, sizeof line);
    PXF_TRY(pxf_cursor_end(&cursor));
    reader->info.metadata.orientation = (uint8_t)orientations[down][across];
    if (reader->info.metadata.orientation == 0)
        return pxf_fail_format(error, "damaged Radiance picture: the size names one axis twice");
    PXF_TRY(pxf_reader_set_shape(reader, width, height, PXF_F32, PXF_RGB, error));
    return pxf_reader_expect(reader, 4, height, error);
}

static void read_pixel(pxf_cursor *cursor, uint8_t *pixel)
{
    for (int i = 0; i < 4; i++)
        pixel[i] = pxf_cursor_byte(cursor);
}

static void fail_run(pxf_cursor *cursor)
{
    pxf_cursor_fail(cursor, "damaged Radiance picture: a run does not fit its row");
}

/* Each of the four bytes has its own runs. */
static void read_coded_row(pxf_cursor *cursor, uint8_t *pixels, size_t width)
{
    if (pxf_get_be(pixels + 2, 2) != width)
        fail_run(cursor);
    for (size_t c = 0; c < 4; c++)
        for (size_t x = 0; x < width && cursor->status == PXF_OK;) {
            size_t code = pxf_cursor_byte(cursor), count = code > RUN ? code - RUN : code;
            if (count == 0 || count > width - x) {
                fail_run(cursor);
                return;
            }
            uint8_t repeated = code > RUN ? pxf_cursor_byte(cursor) : 0;
            for (size_t end = x + count; x < end; x++)
                pixels[4 * x + c] = code > RUN ? repeated : pxf_cursor_byte(cursor);
        }
}

/* Whole pixels, of which the first has been read. (1, 1, 1, n) repeats the one before. */
static void read_flat_row(pxf_cursor *cursor, uint8_t *pixels, size_t width)
{
    int shift = 0;
    for (size_t x = 1; x < width && cursor->status == PXF_OK;) {
        uint8_t *pixel = pixels + 4 * x;
        read_pixel(cursor, pixel);
        if (pxf_get_be(pixel, 3) != 0x010101) {
            shift = 0;
            x++;
            continue;
        }
        uint64_t count = (uint64_t)pixel[3] << shift;
        if (count > width - x || shift > 16) {
            fail_run(cursor);
            return;
        }
        for (size_t end = x + count; x < end; x++)
            memcpy(pixels + 4 * x, pixel - 4, 4);
        shift += 8;
    }
}

static bool may_be_coded(size_t width)
{
    return width >= MIN_CODED_WIDTH && width <= MAX_CODED_WIDTH;
}

static pxf_status read_radiance(pxf_reader *reader, uint8_t *rows, ptrdiff_t stride, int32_t count,
                                pxf_error *error)
{
    radiance_reader *state = reader->state;
    size_t width = (size_t)reader->info.shape.width;
    if (!state->pixels)
        PXF_TRY(pxf_reader_allocate(reader, 4 * width, "a row", &state->pixels, error));
    uint8_t *pixels = state->pixels;
    float steps[256] = {0};
    for (int exponent = 1; exponent < 256; exponent++)
        steps[exponent] = ldexpf(1, exponent - EXPONENT_BIAS);
    pxf_cursor cursor = {.input = reader->input, .error = error};
    for (int32_t y = 0; y < count; y++) {
        read_pixel(&cursor, pixels);
        if (may_be_coded(width) && pixels[0] == 2 && pixels[1] == 2 && pixels[2] < 128)
            read_coded_row(&cursor, pixels, width);
        else
            read_flat_row(&cursor, pixels, width);
        PXF_TRY(pxf_cursor_end(&cursor));
        for (size_t x = 0; x < width; x++)
            for (size_t c = 0; c < 3; c++)
                pxf_put_float(rows + y * stride, 3 * x + c,
                              (float)pixels[4 * x + c] * steps[pixels[4 * x + 3]]);
    }
    return reader->row + count == reader->info.shape.height ? pxf_reader_list_rest(reader, error)
                                                            : PXF_OK;
}

const pxf_decoder pxf_radiance_decoder = {sizeof(radiance_reader), open_reader,
                                          .read = read_radiance};

static pxf_status open_writer(pxf_writer *writer, pxf_error *error)
{
    writer->scratch_bytes = 4 * (size_t)writer->shape.width;
    return pxf_radiance_write_header(writer, error);
}

/* Rounds to nearest. What is negative or not a number becomes 0. */
static void encode_pixel(const uint8_t *floats, uint8_t *pixel)
{
    static const float largest = 0x1.fep126F, smallest = 0x1p-118F;
    float colour[3], top = 0;
    for (size_t c = 0; c < 3; c++) {
        float value = pxf_get_float(floats, c);
        colour[c] = value > 0 ? PXF_MIN(value, largest) : 0;
        top = PXF_MAX(top, colour[c]);
    }
    memset(pixel, 0, 4);
    if (top < smallest)
        return;
    int exponent;
    if (frexpf(top, &exponent) * 256 >= 255.5F)
        exponent++;
    float scale = ldexpf(1, 8 - exponent);
    for (size_t c = 0; c < 3; c++)
        pixel[c] = (uint8_t)lrintf(colour[c] * scale);
    pixel[3] = (uint8_t)(exponent + EXPONENT_BIAS - 8);
}

static size_t run_length(const uint8_t *bytes, size_t x, size_t width)
{
    size_t length = 1;
    while (x + length < width && length < RUN - 1 && bytes[4 * (x + length)] == bytes[4 * x])
        length++;
    return length;
}

/* Codes every fourth byte, and returns the end of the result. */
static uint8_t *encode_runs(const uint8_t *bytes, size_t width, uint8_t *out)
{
    for (size_t x = 0; x < width;) {
        size_t length = run_length(bytes, x, width);
        if (length >= MIN_RUN) {
            *out++ = (uint8_t)(RUN + length);
            *out++ = bytes[4 * x];
            x += length;
            continue;
        }
        uint8_t *count = out++;
        for (*count = 0; x < width && *count < RUN && run_length(bytes, x, width) < MIN_RUN; x++) {
            *out++ = bytes[4 * x];
            ++*count;
        }
    }
    return out;
}

static pxf_status pack_radiance(const pxf_writer *writer, pxf_strip *strip, pxf_error *error)
{
    size_t width = (size_t)writer->shape.width;
    PXF_TRY(pxf_strip_reserve(strip, 4 * (width + width / RUN + 3) * (size_t)strip->count, error));
    uint8_t *out = strip->bytes;
    for (int32_t y = 0; y < strip->count; y++) {
        uint8_t *pixels = may_be_coded(width) ? strip->scratch : out;
        for (size_t x = 0; x < width; x++)
            encode_pixel(strip->rows + y * strip->stride + 12 * x, pixels + 4 * x);
        if (pixels == out) {
            out += 4 * width;
            continue;
        }
        pxf_put_number(out, 4, true, 0x02020000 | width);
        out += 4;
        for (size_t c = 0; c < 4; c++)
            out = encode_runs(pixels + c, width, out);
    }
    strip->size = (size_t)(out - strip->bytes);
    return PXF_OK;
}

const pxf_encoder pxf_radiance_encoder = {.open = open_writer, .pack = pack_radiance};
