#include "video/y4m.h"

#include <stdio.h>
#include <string.h>

/* Older FFmpeg gives up on a header line of this length. */
enum { PORTABLE_LINE = 96 };

static const struct sampling {
    const char *name;
    pxf_layout layout;
    pxf_type type;
    pxf_chroma_site site;
} samplings[] = {
    {"420mpeg2", PXF_YUV420P, PXF_U8, PXF_SITE_LEFT},
    {"420jpeg", PXF_YUV420P, PXF_U8, PXF_SITE_CENTER},
    {"420paldv", PXF_YUV420P, PXF_U8, PXF_SITE_TOP_LEFT},
    {"420", PXF_YUV420P, PXF_U8, PXF_SITE_CENTER},
    {"422", PXF_YUV422P, PXF_U8, PXF_SITE_LEFT},
    {"444", PXF_YUV444P, PXF_U8, PXF_SITE_LEFT},
    {"420p10", PXF_YUV420P, PXF_U10, PXF_SITE_LEFT},
    {"422p10", PXF_YUV422P, PXF_U10, PXF_SITE_LEFT},
    {"444p10", PXF_YUV444P, PXF_U10, PXF_SITE_LEFT},
    {"mono", PXF_GRAY, PXF_U8, PXF_SITE_LEFT},
    {"mono16", PXF_GRAY, PXF_U16, PXF_SITE_LEFT},
};

/* Values of XMATRIX, an extension of ours. Readers pass over the X tags that they do not know. */
static const char *const matrices[] = {
    [PXF_MATRIX_BT601] = "601",     [PXF_MATRIX_BT709] = "709", [PXF_MATRIX_BT2020] = "2020",
    [PXF_MATRIX_SMPTE240] = "240M", [PXF_MATRIX_FCC] = "FCC",
};

bool pxf_y4m_signed(const uint8_t *bytes, size_t size)
{
    return size >= strlen(PXF_Y4M_MAGIC) &&
           memcmp(bytes, PXF_Y4M_MAGIC, strlen(PXF_Y4M_MAGIC)) == 0;
}

/* Returns what follows the digits, or NULL if there are none or too many. */
static const char *read_number(const char *text, int32_t *number)
{
    int64_t value = 0;
    const char *at = text;
    for (; *at >= '0' && *at <= '9' && value <= INT32_MAX; at++)
        value = value * 10 + (*at - '0');
    if (at == text || value > INT32_MAX)
        return NULL;
    *number = (int32_t)value;
    return at;
}

static bool read_side(const char *text, int32_t *side)
{
    text = read_number(text, side);
    return text && !*text && *side > 0 && *side <= PXF_MAX_SIDE;
}

static bool read_ratio(const char *text, pxf_ratio *ratio)
{
    text = read_number(text, &ratio->numerator);
    text = text && *text == ':' ? read_number(text + 1, &ratio->denominator) : NULL;
    if (!pxf_ratio_known(*ratio))
        *ratio = (pxf_ratio){0};
    return text && !*text;
}

static pxf_status read_sampling(const char *name, pxf_image *shape, pxf_error *error)
{
    for (size_t i = 0; i < PXF_COUNT(samplings); i++)
        if (strcmp(name, samplings[i].name) == 0) {
            shape->layout = samplings[i].layout;
            shape->type = samplings[i].type;
            shape->site = samplings[i].site;
            return PXF_OK;
        }
    bool foreign = pxf_word_listed("411 444alpha mono9 mono10 mono12 420p9 422p9 444p9 420p12 "
                                   "422p12 444p12 420p14 422p14 444p14 420p16 422p16 444p16",
                                   name);
    return pxf_fail(error, foreign ? PXF_ERROR_UNSUPPORTED : PXF_ERROR_FORMAT,
                    "the Y4M header has the unknown sample format C%s", name);
}

static void read_extension(const char *tag, pxf_y4m_header *header)
{
    static const char matrix_key[] = "XMATRIX=";
    if (strcmp(tag, "XCOLORRANGE=FULL") == 0)
        header->shape.range = PXF_RANGE_FULL;
    if (strcmp(tag, "XCOLORRANGE=LIMITED") == 0)
        header->luma_only = true;
    if (strncmp(tag, matrix_key, strlen(matrix_key)) == 0)
        for (size_t i = PXF_MATRIX_BT601; i < PXF_COUNT(matrices); i++)
            if (strcmp(tag + strlen(matrix_key), matrices[i]) == 0)
                header->shape.matrix = (pxf_yuv_matrix)i;
}

static pxf_status read_tag(const char *tag, pxf_y4m_header *header, pxf_error *error)
{
    bool good = true;
    switch (tag[0]) {
    case 'W':
        good = read_side(tag + 1, &header->shape.width);
        break;
    case 'H':
        good = read_side(tag + 1, &header->shape.height);
        break;
    case 'F':
        good = read_ratio(tag + 1, &header->rate);
        break;
    case 'A':
        good = read_ratio(tag + 1, &header->aspect);
        break;
    case 'I':
        header->fields = tag[1] == 't'   ? PXF_TOP_FIRST
                         : tag[1] == 'b' ? PXF_BOTTOM_FIRST
                                         : PXF_PROGRESSIVE;
        break;
    case 'C':
        return read_sampling(tag + 1, &header->shape, error);
    default:
        read_extension(tag, header);
    }
    return good ? PXF_OK
                : pxf_fail(error, PXF_ERROR_FORMAT, "the Y4M header has the bad value %s", tag);
}

pxf_status pxf_y4m_parse(const uint8_t *bytes, size_t size, pxf_y4m_header *header,
                         pxf_error *error)
{
    if (!pxf_y4m_signed(bytes, size))
        return pxf_fail(error, PXF_ERROR_FORMAT, "it is not a Y4M stream");
    const uint8_t *end = memchr(bytes, '\n', PXF_MIN(size, PXF_Y4M_MAX_LINE));
    if (!end)
        return pxf_fail(error, PXF_ERROR_FORMAT, "the Y4M header is cut short or too long");
    *header = (pxf_y4m_header){.shape = {.layout = PXF_YUV420P, .site = PXF_SITE_CENTER},
                               .length = (size_t)(end - bytes) + 1};
    char line[PXF_Y4M_MAX_LINE] = "", tag[PXF_WORD_BYTES];
    for (size_t i = 0; i + 1 < header->length; i++) /* tags end up in messages */
        line[i] = (char)(bytes[i] >= ' ' && bytes[i] <= '~' ? bytes[i] : '?');
    for (const char *rest = line + strlen(PXF_Y4M_MAGIC); (rest = pxf_next_word(rest, tag));)
        PXF_TRY(read_tag(tag, header, error));

    pxf_image *shape = &header->shape;
    if (!shape->width || !shape->height)
        return pxf_fail(error, PXF_ERROR_FORMAT, "the Y4M header lacks the width or the height");
    header->luma_only = header->luma_only && shape->layout == PXF_GRAY && shape->type == PXF_U8;
    if (header->luma_only)
        shape->layout = PXF_YUV420P;
    *shape = pxf_image_shape(shape);
    return PXF_OK;
}

static const struct sampling *sampling_of(const pxf_image *shape)
{
    const struct sampling *nearest = NULL;
    for (size_t i = 0; i < PXF_COUNT(samplings); i++)
        if (samplings[i].layout == shape->layout && samplings[i].type == shape->type) {
            if (samplings[i].site == shape->site)
                return &samplings[i];
            nearest = nearest ? nearest : &samplings[i];
        }
    return nearest ? nearest : &samplings[0];
}

pxf_image pxf_y4m_fit(const pxf_image *shape)
{
    pxf_image fitted = pxf_image_shape(shape);
    bool gray = shape->layout == PXF_GRAY;
    if (shape->layout == PXF_YUYV)
        fitted.layout = PXF_YUV422P;
    else if (!gray && shape->layout != PXF_YUV422P && shape->layout != PXF_YUV444P)
        fitted.layout = PXF_YUV420P;
    if (shape->type != PXF_U8)
        fitted.type = gray ? PXF_U16 : PXF_U10;
    fitted.site = sampling_of(&fitted)->site;
    return fitted;
}

size_t pxf_y4m_print(const pxf_y4m_header *header, char line[PXF_Y4M_MAX_LINE])
{
    const pxf_image *shape = &header->shape;
    static const char scans[] = "ptb";
    bool full = shape->layout == PXF_GRAY || shape->range == PXF_RANGE_FULL;
    int length = snprintf(
        line, PXF_Y4M_MAX_LINE, PXF_Y4M_MAGIC " W%d H%d F%d:%d I%c A%d:%d C%s XCOLORRANGE=%s",
        shape->width, shape->height, header->rate.numerator, header->rate.denominator,
        scans[header->fields], header->aspect.numerator, header->aspect.denominator,
        sampling_of(shape)->name, full ? "FULL" : "LIMITED");
    pxf_image untagged = {.height = shape->height};
    if (pxf_image_matrix(shape) != pxf_image_matrix(&untagged)) {
        int more = snprintf(line + length, (size_t)(PXF_Y4M_MAX_LINE - length), " XMATRIX=%s",
                            matrices[shape->matrix]);
        length += length + more < PORTABLE_LINE ? more : 0;
    }
    line[length++] = '\n';
    return (size_t)length;
}
