#include "formats/coding.h"

#include "formats/bytes.h"

#include <assert.h>
#include <math.h>

/* A float holds every integer of so many bits, also after scaling to 0..1 and back. */
enum { FLOAT_INTEGER_BITS = 23 };

pxf_file_coding pxf_coding_of_shape(const pxf_image *shape)
{
    const pxf_layout_info *layout = pxf_layout_describe(shape->layout);
    return (pxf_file_coding){.form = shape->layout == PXF_BANDS ? PXF_ROWS_BANDS : PXF_ROWS_PICTURE,
                             .kind = shape->type == PXF_F32 ? PXF_NUMBER_REAL : PXF_NUMBER_UNSIGNED,
                             .bits = 8 * pxf_type_bytes(shape->type),
                             .samples = pxf_image_samples(shape),
                             .colours = layout->colours,
                             .alpha = layout->alpha};
}

int32_t pxf_coding_word_bytes(const pxf_file_coding *coding)
{
    return coding->bits <= 8 ? 1 : coding->bits <= 16 ? 2 : coding->bits <= 32 ? 4 : 8;
}

int32_t pxf_coding_further_bands(const pxf_file_coding *coding)
{
    return coding->samples - coding->colours - coding->alpha;
}

int32_t pxf_coding_samples_given(const pxf_file_coding *coding)
{
    return coding->form == PXF_ROWS_PICTURE ? coding->colours + coding->alpha : coding->samples;
}

bool pxf_coding_exceeds_float(const pxf_file_coding *coding)
{
    return coding->bits > (coding->kind == PXF_NUMBER_REAL ? 32 : FLOAT_INTEGER_BITS);
}

static pxf_type value_type(const pxf_file_coding *coding)
{
    if (coding->kind == PXF_NUMBER_REAL || coding->bits > 16)
        return PXF_F32;
    return coding->bits > 8 && !coding->palette ? PXF_U16 : PXF_U8;
}

bool pxf_coding_is_plain(const pxf_file_coding *coding)
{
    pxf_type type = value_type(coding);
    return coding->form == PXF_ROWS_WORDS ||
           (coding->bits == 8 * pxf_type_bytes(type) && !coding->palette && !coding->inverted &&
            coding->kind == (type == PXF_F32 ? PXF_NUMBER_REAL : PXF_NUMBER_UNSIGNED));
}

pxf_image pxf_coding_shape(const pxf_file_coding *coding, pxf_row_form form, const pxf_image *like)
{
    int32_t colours = coding->colours == 1 && !coding->palette ? 1 : 3;
    pxf_image shape = {.width = like->width,
                       .height = like->height,
                       .type = value_type(coding),
                       .layout = PXF_BANDS,
                       .bands = colours + coding->samples - coding->colours};
    if (form == PXF_ROWS_WORDS) {
        int32_t word = pxf_coding_word_bytes(coding);
        shape.type = word == 1 ? PXF_U8 : PXF_U16;
        shape.bands = coding->samples * (word / pxf_type_bytes(shape.type));
    }
    if (form == PXF_ROWS_PICTURE || (form == PXF_ROWS_WORDS && shape.bands == 1)) {
        shape.layout =
            form == PXF_ROWS_WORDS ? PXF_GRAY : pxf_layout_for(colours, coding->alpha, PXF_RGB);
        shape.bands = 0;
    }
    return shape;
}

static inline uint64_t get_word(const uint8_t *word, int32_t bytes)
{
    switch (bytes) {
    case 1:
        return *word;
    case 2:
        return pxf_get_sample(word, 0, PXF_U16);
    default:
        return pxf_get_number(word, bytes, PXF_HOST_BIG_ENDIAN);
    }
}

static inline void put_word(uint8_t *word, int32_t bytes, uint64_t number)
{
    if (bytes <= 2)
        pxf_put_sample(word, 0, bytes == 1 ? PXF_U8 : PXF_U16, (uint32_t)number);
    else
        pxf_put_number(word, bytes, PXF_HOST_BIG_ENDIAN, number);
}

static uint64_t all_ones(const pxf_file_coding *coding)
{
    return UINT64_MAX >> (64 - coding->bits);
}

static uint64_t sign_bit(const pxf_file_coding *coding)
{
    return coding->kind == PXF_NUMBER_SIGNED ? UINT64_C(1) << (coding->bits - 1) : 0;
}

/* The integer that becomes the float 1. A wide signed integer keeps its sign, since adding half of
 * its range would round away the small values that labels and heights are made of. */
static double full_scale(const pxf_file_coding *coding)
{
    return (double)(sign_bit(coding) ? sign_bit(coding) : all_ones(coding));
}

static double real_of_word(const pxf_file_coding *coding, const uint8_t *word, int32_t bytes)
{
    double wide;
    if (coding->kind != PXF_NUMBER_REAL) {
        uint64_t number = get_word(word, bytes);
        wide = number & sign_bit(coding) ? -(double)(-number & all_ones(coding)) : (double)number;
        return wide / full_scale(coding);
    }
    if (bytes == 2)
        return pxf_half_to_float((uint16_t)get_word(word, 2));
    if (bytes == 4)
        return pxf_get_float(word, 0);
    memcpy(&wide, word, sizeof wide);
    return wide;
}

static uint64_t integer_of_real(const pxf_file_coding *coding, double value)
{
    uint64_t sign = sign_bit(coding), most = sign ? sign - 1 : all_ones(coding);
    double number = nearbyint(value * full_scale(coding));
    if (number >= (double)most)
        return most;
    if (number < 0 && sign)
        return -(uint64_t)fmin(-number, (double)sign) & all_ones(coding);
    return number > 0 ? (uint64_t)number : 0;
}

static void word_of_real(const pxf_file_coding *coding, double value, uint8_t *word, int32_t bytes)
{
    if (coding->kind != PXF_NUMBER_REAL)
        put_word(word, bytes, integer_of_real(coding, value));
    else if (bytes == 2)
        put_word(word, 2, pxf_float_to_half((float)value));
    else if (bytes == 4)
        pxf_put_float(word, 0, (float)value);
    else
        memcpy(word, &value, sizeof value);
}

void pxf_coding_put_number(const pxf_file_coding *coding, double number, uint8_t *word)
{
    double value = coding->kind == PXF_NUMBER_REAL ? number : number / full_scale(coding);
    word_of_real(coding, value, word, pxf_coding_word_bytes(coding));
}

/* One sample of each pixel. The steps are in bytes. */
typedef struct lane {
    const uint8_t *from;
    uint8_t *to;
    size_t from_step, to_step, pixels;
} lane;

static inline void copy_each(lane l, size_t bytes)
{
    for (size_t x = 0; x < l.pixels; x++)
        memcpy(l.to + x * l.to_step, l.from + x * l.from_step, bytes);
}

static void copy_lane(lane l, size_t bytes)
{
    if (l.from_step == bytes && l.to_step == bytes)
        memcpy(l.to, l.from, l.pixels * bytes);
    else if (bytes == 1)
        copy_each(l, 1);
    else if (bytes == 2)
        copy_each(l, 2);
    else
        copy_each(l, bytes);
}

static void look_up_lane(const pxf_file_coding *coding, lane l)
{
    int32_t bytes = pxf_coding_word_bytes(coding);
    for (size_t x = 0; x < l.pixels; x++) {
        uint64_t index = get_word(l.from + x * l.from_step, bytes);
        for (size_t c = 0; c < 3; c++)
            l.to[x * l.to_step + c] = (uint8_t)(coding->palette[c << coding->bits | index] >> 8);
    }
}

/* Flipping the sign bit makes the lowest number 0, and flipping all bits inverts. */
static uint32_t flipped_bits(const pxf_file_coding *coding, bool inverted)
{
    return (uint32_t)(sign_bit(coding) ^ (inverted ? all_ones(coding) : 0));
}

static inline uint32_t rescale(uint32_t code, uint32_t from_max, uint32_t to_max)
{
    return from_max == to_max ? code
           : from_max == 1    ? code * to_max
                              : (code * to_max + from_max / 2) / from_max;
}

static void decode_lane(const pxf_file_coding *coding, bool inverted, lane l)
{
    pxf_type type = value_type(coding);
    int32_t bytes = pxf_coding_word_bytes(coding);
    if (type == PXF_F32) {
        for (size_t x = 0; x < l.pixels; x++) {
            double value = real_of_word(coding, l.from + x * l.from_step, bytes);
            pxf_put_float(l.to + x * l.to_step, 0, (float)(inverted ? 1 - value : value));
        }
        return;
    }
    uint32_t flipped = flipped_bits(coding, inverted), max = (uint32_t)all_ones(coding);
    uint32_t to_max = (uint32_t)pxf_type_max(type);
    for (size_t x = 0; x < l.pixels; x++) {
        uint32_t code = (uint32_t)get_word(l.from + x * l.from_step, bytes) ^ flipped;
        pxf_put_sample(l.to + x * l.to_step, 0, type, rescale(code, max, to_max));
    }
}

static void encode_lane(const pxf_file_coding *coding, bool inverted, lane l)
{
    pxf_type type = value_type(coding);
    int32_t bytes = pxf_coding_word_bytes(coding);
    if (type == PXF_F32) {
        for (size_t x = 0; x < l.pixels; x++) {
            double value = pxf_get_float(l.from + x * l.from_step, 0);
            word_of_real(coding, inverted ? 1 - value : value, l.to + x * l.to_step, bytes);
        }
        return;
    }
    uint32_t flipped = flipped_bits(coding, inverted), max = (uint32_t)all_ones(coding);
    uint32_t from_max = (uint32_t)pxf_type_max(type);
    for (size_t x = 0; x < l.pixels; x++) {
        uint32_t code = pxf_get_sample(l.from + x * l.from_step, 0, type);
        put_word(l.to + x * l.to_step, bytes, rescale(code, from_max, max) ^ flipped);
    }
}

static size_t sample_bytes(const pxf_file_coding *coding)
{
    return (size_t)(coding->form == PXF_ROWS_WORDS ? pxf_coding_word_bytes(coding)
                                                   : pxf_type_bytes(value_type(coding)));
}

void pxf_coding_decode(const pxf_file_coding *coding, pxf_word_run run, const uint8_t *words,
                       uint8_t *row)
{
    int32_t wanted = pxf_coding_samples_given(coding);
    int32_t count = PXF_MIN(run.count, wanted - run.first);
    size_t size = sample_bytes(coding), word = (size_t)pxf_coding_word_bytes(coding);
    bool plain = pxf_coding_is_plain(coding);
    /* An index becomes three samples. */
    size_t added = coding->palette && !plain ? 2 : 0;
    for (int32_t i = 0; i < count; i++) {
        size_t sample = (size_t)run.first + (size_t)i;
        lane l = {words + (size_t)i * word, NULL, run.step, ((size_t)wanted + added) * size,
                  run.pixels};
        l.to = row + (sample > 0 ? sample + added : 0) * size;
        if (plain) {
            copy_lane(l, (size_t)count * size);
            return;
        }
        if (added && sample == 0)
            look_up_lane(coding, l);
        else
            decode_lane(coding, coding->inverted && sample == 0, l);
    }
}

void pxf_coding_encode(const pxf_file_coding *coding, pxf_word_run run, const uint8_t *row,
                       uint8_t *words)
{
    size_t size = sample_bytes(coding), word = (size_t)pxf_coding_word_bytes(coding);
    bool plain = pxf_coding_is_plain(coding);
    assert(run.first + run.count <= coding->samples && (plain || !coding->palette));
    for (int32_t i = 0; i < run.count; i++) {
        size_t sample = (size_t)run.first + (size_t)i;
        lane l = {row + sample * size, NULL, (size_t)coding->samples * size, run.step, run.pixels};
        l.to = words + (size_t)i * word;
        if (plain) {
            copy_lane(l, (size_t)run.count * size);
            return;
        }
        encode_lane(coding, coding->inverted && sample == 0, l);
    }
}

void pxf_coding_unpack_bits(const pxf_file_coding *coding, const uint8_t *packed, size_t count,
                            uint8_t *words)
{
    int32_t bytes = pxf_coding_word_bytes(coding), bits = coding->bits, held = 0;
    uint64_t buffer = 0, mask = all_ones(coding);
    assert(bits < 32);
    for (size_t i = 0; bits == 24 && i < count; i++)
        put_word(words + 4 * i, 4, get_word(packed + 3 * i, 3));
    for (size_t i = 0; bits != 24 && i < count; i++) {
        for (; held < bits; held += 8)
            buffer = buffer << 8 | *packed++;
        held -= bits;
        put_word(words + i * (size_t)bytes, bytes, buffer >> held & mask);
    }
}

void pxf_coding_pack_bits(const pxf_file_coding *coding, const uint8_t *words, size_t count,
                          uint8_t *packed)
{
    int32_t bytes = pxf_coding_word_bytes(coding), bits = coding->bits, held = 0;
    uint64_t buffer = 0;
    if (bits == 8 * bytes) {
        memcpy(packed, words, count * (size_t)bytes);
        return;
    }
    for (size_t i = 0; bits == 24 && i < count; i++)
        put_word(packed + 3 * i, 3, get_word(words + 4 * i, 4));
    for (size_t i = 0; bits != 24 && i < count; i++) {
        buffer = buffer << bits | get_word(words + i * (size_t)bytes, bytes);
        for (held += bits; held >= 8; held -= 8)
            *packed++ = (uint8_t)(buffer >> (held - 8));
    }
    if (held > 0)
        *packed = (uint8_t)(buffer << (8 - held));
}
