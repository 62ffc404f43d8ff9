#include "formats/png/metadata.h"

#include "formats/aspect.h"
#include "formats/blob.h"
#include "formats/bytes.h"
#include "formats/colour.h"

#include <math.h>

enum { SAFE_TO_COPY = 0x20 };

typedef struct chunk {
    pxf_reader *reader;
    pxf_png_notes *notes;
    const char *type;
    pxf_blob data;
} chunk;

static pxf_status list_copy(const chunk *found, pxf_part part, const char *name, pxf_error *error)
{
    part.home = "png";
    part.code = PXF_PNG_TYPE(found->type);
    if (!(part.false_by & PXF_CHANGE_ENCODING))
        PXF_TRY(
            pxf_reader_keep(found->reader, found->data.data, found->data.size, &part.data, error));
    PXF_READER_LIST(found->reader, part, "%s%sthe chunk '%s'", name, name[0] ? " in " : "",
                    found->type);
    return PXF_OK;
}

/* One letter of its type tells whether it holds for other pixels too. */
static pxf_status list_unknown(const chunk *found, pxf_error *error)
{
    pxf_part part = {.kind = PXF_PART_UNKNOWN,
                     .false_by = found->type[3] & SAFE_TO_COPY ? 0 : PXF_CHANGE_ENCODING,
                     .key = found->notes->after_pixels ? PXF_PNG_LATE : NULL};
    return list_copy(found, part, "", error);
}

static bool holds_its_tags(const pxf_text *profile)
{
    enum { TABLE = 132, ENTRY = 12 };
    return profile->length >= TABLE && pxf_get_be((const uint8_t *)profile->data + TABLE - 4, 4) <=
                                           (profile->length - TABLE) / ENTRY;
}

static pxf_status read_profile(const chunk *found, pxf_error *error)
{
    pxf_reader *reader = found->reader;
    size_t head = strnlen((const char *)found->data.data, found->data.size) + 2;
    pxf_text profile = {0};
    pxf_status status = PXF_OK;
    if (head <= found->data.size &&
        pxf_png_inflate(reader, found->notes, pxf_blob_after(found->data, head), &profile) &&
        holds_its_tags(&profile))
        status = pxf_reader_keep(reader, profile.data, profile.length, &reader->info.metadata.icc,
                                 error);
    else
        pxf_profile_notice_unusable(reader->options.log, reader->name);
    pxf_text_free(&profile);
    return status;
}

static pxf_status read_code_points(const chunk *found, pxf_error *error)
{
    enum { PRIMARIES, TRANSFER, MATRIX, FULL_RANGE };
    const uint8_t *codes = found->data.data;
    found->reader->info.metadata.cicp = (pxf_cicp){codes[PRIMARIES], codes[TRANSFER]};
    if (codes[FULL_RANGE])
        return PXF_OK;
    return list_copy(found, (pxf_part){.kind = PXF_PART_TAG, .false_by = PXF_CHANGE_COLOUR_SPACE},
                     "the narrow range", error);
}

static pxf_status read_srgb(const chunk *found, pxf_error *error)
{
    (void)error;
    found->notes->srgb = true;
    return PXF_OK;
}

static pxf_status read_gamma(const chunk *found, pxf_error *error)
{
    (void)error;
    uint32_t encoding = pxf_get_be(found->data.data, 4);
    found->reader->info.metadata.gamma = encoding ? (double)PXF_PNG_UNIT / encoding : 0;
    return PXF_OK;
}

static pxf_status read_chromaticities(const chunk *found, pxf_error *error)
{
    (void)error;
    pxf_chromaticities *all = &found->reader->info.metadata.chromaticities;
    double *const points[] = {all->white, all->red, all->green, all->blue};
    for (size_t i = 0; i < 2 * PXF_COUNT(points); i++)
        points[i / 2][i % 2] =
            (int32_t)pxf_get_be(found->data.data + 4 * i, 4) / (double)PXF_PNG_UNIT;
    return PXF_OK;
}

static pxf_status read_density(const chunk *found, pxf_error *error)
{
    (void)error;
    enum { UNIT = 8, PER_METRE = 1 };
    uint32_t across = pxf_get_be(found->data.data, 4), down = pxf_get_be(found->data.data + 4, 4);
    if (found->data.data[UNIT] == PER_METRE) {
        found->reader->info.metadata.dpi_x = pxf_dots_per_inch(across);
        found->reader->info.metadata.dpi_y = pxf_dots_per_inch(down);
    } else if (across > 0) {
        pxf_aspect_list(found->reader, (double)down / across);
    }
    return PXF_OK;
}

static pxf_status read_exif(const chunk *found, pxf_error *error)
{
    pxf_blob exif = pxf_blob_without(found->data, PXF_BLOB("Exif\0\0"));
    return pxf_reader_keep(found->reader, exif.data, exif.size, &found->reader->info.metadata.exif,
                           error);
}

/* ImageMagick's chunk, with EXIF's numbers. */
static pxf_status read_orientation(const chunk *found, pxf_error *error)
{
    (void)error;
    if (found->data.data[0] >= 2 && found->data.data[0] <= 8 && !found->notes->after_pixels)
        found->reader->info.metadata.orientation = found->data.data[0];
    return PXF_OK;
}

static pxf_status read_background(const chunk *found, pxf_error *error)
{
    return pxf_reader_keep(found->reader, found->data.data, found->data.size,
                           &found->notes->background, error);
}

static pxf_status read_significant_bits(const chunk *found, pxf_error *error)
{
    return pxf_reader_keep(found->reader, found->data.data, found->data.size,
                           &found->notes->significant_bits, error);
}

static pxf_status read_text(const chunk *found, pxf_error *error)
{
    bool foreign;
    PXF_TRY(
        pxf_png_list_text(found->reader, found->notes, found->type, found->data, &foreign, error));
    return foreign ? list_copy(found, (pxf_part){.kind = PXF_PART_TAG}, "text", error) : PXF_OK;
}

/* A pixel keeps its size through a crop, a pad or a flip. */
static bool update_scale(pxf_part *part, const pxf_change *change, pxf_arena *arena)
{
    (void)part, (void)arena;
    const double(*m)[3] = change->matrix.at;
    return change->mapped && change->copies && fabs(m[0][0]) == 1 && fabs(m[1][1]) == 1;
}

static pxf_status read_scale(const chunk *found, pxf_error *error)
{
    pxf_part part = {.kind = PXF_PART_TAG, .false_by = PXF_CHANGE_GEOMETRY, .update = update_scale};
    return list_copy(found, part, "the scale", error);
}

/* A chunk is read, or listed under a name, or only helps to decode the pixels. */
static const struct chunk_kind {
    char type[5];
    uint8_t size; /* the least that makes sense */
    pxf_status (*read)(const chunk *found, pxf_error *error);
    const char *name;
    uint32_t false_by;
} KINDS[] = {
    {"iCCP", .read = read_profile},
    {"cICP", 4, .read = read_code_points},
    {"sRGB", 1, .read = read_srgb},
    {"gAMA", 4, .read = read_gamma},
    {"cHRM", 32, .read = read_chromaticities},
    {"pHYs", 9, .read = read_density},
    {"eXIf", .read = read_exif},
    {"exIf", .read = read_exif},
    {"orNT", 1, .read = read_orientation},
    {"bKGD", .read = read_background},
    {"sBIT", .read = read_significant_bits},
    {"tEXt", .read = read_text},
    {"zTXt", .read = read_text},
    {"iTXt", .read = read_text},
    {"sCAL", .read = read_scale},
    {"iDOT", .read = NULL},
    {"mDCV", .name = "the mastering display", PXF_CHANGE_COLOUR_SPACE},
    {"mDCv", .name = "the mastering display", PXF_CHANGE_COLOUR_SPACE},
    {"cLLI", .name = "the light levels", PXF_CHANGE_VALUES},
    {"cLLi", .name = "the light levels", PXF_CHANGE_VALUES},
    {"tIME", .name = "the time of the last change", PXF_CHANGE_PIXELS},
    {"oFFs", .name = "the position", PXF_CHANGE_GEOMETRY},
    {"vpAg", .name = "the canvas", PXF_CHANGE_GEOMETRY},
    {"caNv", .name = "the canvas", PXF_CHANGE_GEOMETRY},
    {"pCAL", .name = "the calibration", PXF_CHANGE_VALUES | PXF_CHANGE_TYPE},
    {"sTER", .name = "the stereo layout", PXF_CHANGE_GEOMETRY},
    {"sPLT", .name = "a suggested palette", PXF_CHANGE_VALUES},
    {"hIST", .name = "the histogram", PXF_CHANGE_ENCODING},
    {"dSIG", .name = "the signature", PXF_CHANGE_ENCODING},
    {"caBX", .name = "C2PA content credentials", PXF_CHANGE_ENCODING},
};

pxf_status pxf_png_list_chunk(pxf_reader *reader, pxf_png_notes *notes, const char *type,
                              pxf_blob data, pxf_error *error)
{
    const chunk found = {reader, notes, type, data};
    for (const struct chunk_kind *known = KINDS; known < KINDS + PXF_COUNT(KINDS); known++) {
        if (strcmp(known->type, type) != 0)
            continue;
        if (data.size < known->size) {
            pxf_reader_flaw(reader, "the chunk '%s' is too short, and is left out", type);
            return PXF_OK;
        }
        if (known->name)
            return list_copy(&found, (pxf_part){.kind = PXF_PART_TAG, .false_by = known->false_by},
                             known->name, error);
        return known->read ? known->read(&found, error) : PXF_OK;
    }
    return list_unknown(&found, error);
}

/* As 16-bit numbers on the scale of the rows. */
static pxf_status list_background(pxf_reader *reader, pxf_blob stored, const pxf_png_form *form,
                                  pxf_error *error)
{
    uint8_t colour[6] = {0};
    size_t size = 2 * (size_t)pxf_layout_describe(reader->info.shape.layout)->colours;
    if (stored.size != (form->colours ? 1 : size))
        return PXF_OK;
    memcpy(colour, stored.data, stored.size);
    for (size_t c = 0; form->colours && c < 3; c++)
        pxf_put_number(colour + 2 * c, 2, true, form->palette[stored.data[0]][c]);
    if (form->bits && !form->colours)
        colour[1] = (uint8_t)pxf_rescale(colour[1], (1U << form->bits) - 1, UINT8_MAX);
    pxf_part part = {.kind = PXF_PART_TAG,
                     .false_by = PXF_CHANGE_CHANNELS | PXF_CHANGE_TYPE | PXF_CHANGE_COLOUR_SPACE};
    return list_copy(&(chunk){reader, NULL, "bKGD", {colour, size}}, part, "the background colour",
                     error);
}

static bool update_significant_bits(pxf_part *part, const pxf_change *change, pxf_arena *arena)
{
    (void)arena;
    return change->copies && !(change->kinds & part->false_by & ~(uint32_t)PXF_CHANGE_GEOMETRY);
}

/* With an entry for the alpha that tRNS has become. */
static pxf_status list_significant_bits(pxf_reader *reader, pxf_blob stored, pxf_error *error)
{
    const pxf_layout_info *layout = pxf_layout_describe(reader->info.shape.layout);
    uint8_t bits[4];
    if (stored.size != (size_t)layout->channels && stored.size != (size_t)layout->colours)
        return PXF_OK;
    memset(bits, 8 * pxf_type_bytes(reader->info.shape.type), sizeof bits);
    /* That every bit counts goes without saying. */
    if (memcmp(bits, stored.data, stored.size) == 0)
        return PXF_OK;
    memcpy(bits, stored.data, stored.size);
    pxf_part part = {.kind = PXF_PART_TAG,
                     .false_by = PXF_CHANGE_PIXELS | PXF_CHANGE_TYPE,
                     .update = update_significant_bits};
    return list_copy(&(chunk){reader, NULL, "sBIT", {bits, (size_t)layout->channels}}, part,
                     "the significant bits", error);
}

pxf_status pxf_png_list_notes(pxf_reader *reader, const pxf_png_notes *notes,
                              const pxf_png_form *form, pxf_error *error)
{
    pxf_metadata *metadata = &reader->info.metadata;
    if (notes->srgb && !metadata->icc.size && !pxf_cicp_known(metadata->cicp))
        metadata->cicp = (pxf_cicp){PXF_H273_BT709, PXF_H273_SRGB};
    PXF_TRY(list_background(reader, notes->background, form, error));
    PXF_TRY(list_significant_bits(reader, notes->significant_bits, error));
    if (!form->bits)
        return PXF_OK;
    /* The rows have its colours, so it is never missed. */
    pxf_part part = {
        .kind = PXF_PART_TAG, .home = "png", .code = PXF_PNG_TYPE("PLTE"), .fate = PXF_PART_KEPT};
    PXF_TRY(pxf_reader_keep(reader, form, sizeof *form, &part.data, error));
    PXF_READER_LIST(reader, part, "a palette of %d %s",
                    form->colours ? form->colours : 1 << form->bits,
                    form->colours ? "colours" : "grays");
    return PXF_OK;
}
