/* The table of formats. */
#include "base/system.h"
#include "formats/boxes.h"
#include "formats/codec.h"
#include "formats/cursor.h"

#include <string.h>

#if PXF_HAVE_PNG
#define PNG_CODEC .codec = {&pxf_png_decoder, &pxf_png_encoder}
#else
#define PNG_CODEC .codec = {0}
#endif

#if PXF_HAVE_JPEG
#define JPEG_CODEC .codec = {&pxf_jpeg_decoder, &pxf_jpeg_encoder}
#else
#define JPEG_CODEC .codec = {0}
#endif

#if PXF_HAVE_ZLIB
#define TIFF_CODEC .codec = {&pxf_tiff_decoder, &pxf_tiff_encoder}
#else
#define TIFF_CODEC .codec = {.decoder = &pxf_tiff_decoder}
#endif

#define PNM_CODEC .codec = {&pxf_pnm_decoder, &pxf_pnm_encoder}
#define ANY_CHANNELS .gray = true, .colour = true, .alpha = true

enum { U8 = 1 << PXF_U8, U16 = 1 << PXF_U16, F32 = 1 << PXF_F32, SIGNATURE_BYTES = 18 };

#define PNG_TRAITS                                                                                 \
    U8 | U16, ANY_CHANNELS, .animates = true, .profile = true, .exif = true, .cicp = true,         \
                            .codings = PXF_CODINGS_BILEVEL, .chromaticities = true, .iptc = true,  \
                            .comments = true, .keyed_text = true, .progressive = true,             \
                            .xmp = true, .max_side = PXF_MAX_SIDE, .cover = true,                  \
                            .least_delay = 0.011

typedef struct entry {
    pxf_format format;
    pxf_codec codec; /* what it lacks comes from the module of the format's name */
    const char *package;
} entry;

static const entry ENTRIES[] = {
    {.format = {"png", "png", PNG_TRAITS, .usually_still = true},
     PNG_CODEC,
     .package = "libpng-dev"},
    {.format = {"jpeg", "jpg jpeg jpe jfif", U8, .gray = true, .colour = true, .profile = true,
                .exif = true, .extended_xmp = true, .iptc = true, .comments = true,
                .progressive = true, .subsampling = true, .xmp = true, .lossy = true,
                .max_side = 65500},
     JPEG_CODEC,
     .package = "libjpeg-dev"},
    {.format = {"tiff", "tif tiff", U8 | U16 | F32, ANY_CHANNELS, .profile = true, .exif = true,
                .xmp = true, .iptc = true, .paged = true, .codings = PXF_CODINGS_ALL,
                .max_side = PXF_MAX_SIDE},
     TIFF_CODEC,
     .package = "libtiff-dev"},
    {.format = {"webp", "webp", U8, .animates = true, .least_delay = 0.011, .dpi_in_exif = true,
                .colour = true, .alpha = true, .profile = true, .exif = true, .xmp = true,
                .lossy = true, .lossless = true, .max_side = 16383},
     .package = "libwebp-dev"},
    {.format = {"gif", "gif", U8, .progressive = true, .xmp = true, .comments = true,
                .colour = true, .alpha = true, .animates = true, .usually_moves = true,
                .least_delay = 0.02, .max_side = 65535},
     .package = "libgif-dev"},
    {.format = {"apng", "apng", PNG_TRAITS, .usually_moves = true},
     PNG_CODEC,
     .package = "libpng-dev"},
    {.format = {"avif", "avif avifs", U8 | U16, ANY_CHANNELS, .animates = true, .dpi_in_exif = true,
                .profile = true, .cicp = true, .exif = true, .xmp = true, .lossy = true,
                .progressive = true, .lossless = true, .subsampling = true, .max_side = 32768},
     .package = "libavif-dev"},
    {.format = {"jxl", "jxl", U8 | U16 | F32, ANY_CHANNELS, .animates = true, .dpi_in_exif = true,
                .profile = true, .cicp = true, .exif = true, .xmp = true, .lossy = true,
                .progressive = true, .lossless = true, .max_side = PXF_MAX_SIDE},
     .package = "libjxl-dev"},
    {.format = {"bmp", "bmp dib", U8, ANY_CHANNELS, .bgr = true, .max_side = PXF_MAX_SIDE},
     .codec = {&pxf_bmp_decoder, &pxf_bmp_encoder}},
    {.format = {"exr", "exr", F32, ANY_CHANNELS, .chromaticities = true, .comments = true,
                .linear = true, .max_side = PXF_MAX_SIDE},
     .package = "libopenexr-dev"},
    {.format = {"hdr", "hdr rgbe", F32, .colour = true, .linear = true, .comments = true,
                .chromaticities = true, .max_side = PXF_MAX_SIDE},
     .codec = {&pxf_radiance_decoder, &pxf_radiance_encoder}},
    {.format = {"pnm", "pnm", U8 | U16, .gray = true, .colour = true, .comments = true,
                .max_side = PXF_MAX_SIDE},
     PNM_CODEC},
    {.format = {"ppm", "ppm", U8 | U16, .colour = true, .comments = true, .max_side = PXF_MAX_SIDE},
     PNM_CODEC},
    {.format = {"pgm", "pgm", U8 | U16, .gray = true, .comments = true, .max_side = PXF_MAX_SIDE},
     PNM_CODEC},
    {.format = {"pbm", "pbm", U8, .gray = true, .comments = true, .max_side = PXF_MAX_SIDE},
     PNM_CODEC},
    {.format = {"pam", "pam", U8 | U16, ANY_CHANNELS, .comments = true, .max_side = PXF_MAX_SIDE},
     PNM_CODEC},
    {.format = {"pfm", "pfm", F32, .gray = true, .colour = true, .max_side = PXF_MAX_SIDE},
     .codec = {&pxf_pfm_decoder, &pxf_pfm_encoder}},
    {.format = {"npy", "npy", U8 | U16 | F32, ANY_CHANNELS, .codings = PXF_CODINGS_WHOLE,
                .max_side = PXF_MAX_SIDE},
     .codec = {&pxf_npy_decoder, &pxf_npy_encoder}},
};

static const entry HEIC = {.format = {"heic", "heic heif hif heics heifs", .types = 0},
                           .package = "libheif-dev"};

const pxf_format *pxf_format_at(int32_t index)
{
    return index >= 0 && (size_t)index < PXF_COUNT(ENTRIES) ? &ENTRIES[index].format : NULL;
}

/* Not by strcasecmp, which follows the locale. */
bool pxf_extension_listed(const char *words, const char *name)
{
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        size_t same = 0;
        while (same < length && (name[same] | 0x20) == words[same])
            same++;
        if (same == length && name[same] == '\0')
            return true;
    }
    return false;
}

const pxf_format *pxf_format_named(const char *name)
{
    for (size_t i = 0; i < PXF_COUNT(ENTRIES); i++)
        if (pxf_extension_listed(ENTRIES[i].format.extensions, name))
            return &ENTRIES[i].format;
    if (pxf_extension_listed(HEIC.format.extensions, name))
        return &HEIC.format;
    return pxf_extension_listed("radiance", name) ? pxf_format_named("hdr") : NULL;
}

const pxf_format *pxf_format_of_path(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot ? pxf_format_named(dot + 1) : NULL;
}

static const char *name_by_signature(const uint8_t *head)
{
#define SIGNATURE(name, bytes)                                                                     \
    {                                                                                              \
        name, bytes, sizeof(bytes) - 1                                                             \
    }
    static const struct {
        const char *name, *bytes;
        size_t size;
    } signatures[] = {
        SIGNATURE("png", "\x89PNG\r\n\x1a\n"),
        SIGNATURE("jpeg", "\xff\xd8\xff"),
        SIGNATURE("gif", "GIF87a"),
        SIGNATURE("gif", "GIF89a"),
        SIGNATURE("tiff", "II*\0"),
        SIGNATURE("tiff", "MM\0*"),
        SIGNATURE("tiff", "II+\0"),
        SIGNATURE("tiff", "MM\0+"),
        SIGNATURE("npy", "\x93NUMPY"),
        SIGNATURE("jxl", "\xff\x0a"),
        SIGNATURE("jxl", "\0\0\0\x0cJXL \r\n\x87\n"),
        SIGNATURE("exr", "v/1\x01"),
        SIGNATURE("hdr", "#?RADIANCE"),
        SIGNATURE("hdr", "#?RGBE"),
    };
    static const char letters[] = "1234567Ff";
    static const char *const netpbm[] = {"pbm", "pgm", "ppm", "pbm", "pgm",
                                         "ppm", "pam", "pfm", "pfm"};
    if (memcmp(head, "\xff\xd8\xff\xf7", 4) == 0) /* JPEG-LS begins as JPEG does */
        return NULL;
    for (size_t i = 0; i < PXF_COUNT(signatures); i++)
        if (memcmp(head, signatures[i].bytes, signatures[i].size) == 0)
            return signatures[i].name;
    if (memcmp(head, "RIFF", 4) == 0 && memcmp(head + 8, "WEBP", 4) == 0)
        return "webp";
    /* Text may start with these two letters as well, so the header's size must be plausible. */
    if (memcmp(head, "BM", 2) == 0 && memcmp(head + 15, "\0\0\0", 3) == 0)
        return "bmp";
    const char *letter = head[0] == 'P' ? memchr(letters, head[1], PXF_COUNT(netpbm)) : NULL;
    if (!letter || !(pxf_is_space(head[2]) || head[2] == '#'))
        return NULL;
    const uint8_t *next = head + 2;
    while (pxf_is_space(*next))
        next++;
    bool header = *next == '#' || *next == '\0' || (*next >= '0' && *next <= '9');
    return header || (*letter == '7' && head[2] != ' ') ? netpbm[letter - letters] : NULL;
}

pxf_status pxf_format_detect(pxf_input *input, const pxf_format **format, pxf_error *error)
{
    uint8_t head[SIGNATURE_BYTES + 1] = {0};
    const uint8_t *bytes;
    size_t available;
    *format = NULL;
    pxf_status status = pxf_input_peek(input, SIGNATURE_BYTES, &bytes, &available, error);
    if (status == PXF_OK && available >= PXF_BOX_HEAD && memcmp(bytes + 4, "ftyp", 4) == 0)
        status = pxf_input_peek(input, PXF_BRANDS_BYTES, &bytes, &available, error);
    if (status != PXF_OK) {
        pxf_error_prefix(error, "%s", pxf_input_name(input));
        return status;
    }
    memcpy(head, bytes, PXF_MIN(available, SIGNATURE_BYTES));
    const char *name = name_by_signature(head);
    pxf_brands brands = pxf_brands_read(bytes, available);
    if (brands.picture)
        name = brands.av1 ? "avif" : "heic";
    *format = name ? pxf_format_named(name) : NULL;
    return PXF_OK;
}

pxf_status pxf_format_check_codec(const pxf_format *format, const char *codec, const char *output,
                                  pxf_error *error)
{
    if (!codec || strcmp(codec, format->name) == 0)
        return PXF_OK;
    return pxf_fail(error, PXF_ERROR_ARGUMENT, "%s: %s cannot hold %s video", output, format->name,
                    codec);
}

pxf_status pxf_format_check_written(const pxf_format *format, const char *name, pxf_error *error)
{
    if (format->types)
        return PXF_OK;
    return pxf_fail(error, PXF_ERROR_ARGUMENT,
                    "%s: %s is read but cannot be written; write another format, such as avif or "
                    "jpeg",
                    name, format->name);
}

pxf_image pxf_format_fit(const pxf_format *format, const pxf_image *shape)
{
    static const pxf_type nearest[][3] = {
        [PXF_U8] = {PXF_U8, PXF_U16, PXF_F32},
        [PXF_U16] = {PXF_U16, PXF_F32, PXF_U8},
        [PXF_F32] = {PXF_F32, PXF_U16, PXF_U8},
    };
    const pxf_type *type = nearest[pxf_type_describe(shape->type)->basic];
    while (!(format->types & 1 << *type))
        type++;
    const pxf_layout_info *layout = pxf_layout_describe(shape->layout);
    if (shape->layout == PXF_BANDS && format->codings >= PXF_CODINGS_WHOLE)
        return (pxf_image){.width = shape->width,
                           .height = shape->height,
                           .type = *type,
                           .layout = PXF_BANDS,
                           .bands = shape->bands};
    bool alpha = layout->alpha && format->alpha;
    /* BMP's gray is a palette, which has no alpha. */
    bool has_gray = format->gray && !(alpha && format->bgr);
    bool gray = !format->colour || (layout->colours == 1 && has_gray);
    return (pxf_image){.width = shape->width,
                       .height = shape->height,
                       .type = *type,
                       .layout =
                           pxf_layout_for(gray ? 1 : 3, alpha, format->bgr ? PXF_BGR : PXF_RGB)};
}

pxf_status pxf_codec_load(const pxf_format *format, pxf_codec *codec, pxf_error *error)
{
    const entry *found = (const entry *)format;
    pxf_codec (*module_codec)(void);
    pxf_text advice = {0};
    pxf_text_printf(&advice, "pixfuse needs to be built with %s for this format", found->package);
    pxf_status status = pxf_module_open(found->format.name, "pxf_module_codec",
                                        pxf_text_string(&advice), &module_codec, error);
    pxf_text_free(&advice);
    if (status == PXF_OK)
        *codec = module_codec();
    return status;
}

pxf_status pxf_decoder_find(const pxf_format *format, const pxf_decoder **decoder, pxf_error *error)
{
    pxf_codec codec = ((const entry *)format)->codec;
    if (!codec.decoder)
        PXF_TRY(pxf_codec_load(format, &codec, error));
    *decoder = codec.decoder;
    return PXF_OK;
}

pxf_status pxf_encoder_find(const pxf_format *format, const pxf_encoder **encoder, pxf_error *error)
{
    pxf_codec codec = ((const entry *)format)->codec;
    if (!codec.encoder)
        PXF_TRY(pxf_codec_load(format, &codec, error));
    if (!codec.encoder)
        return pxf_fail(error, PXF_ERROR_UNSUPPORTED,
                        "pixfuse needs to be built with zlib1g-dev to write %s", format->name);
    *encoder = codec.encoder;
    return PXF_OK;
}
