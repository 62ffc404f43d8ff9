/* From the colour tags of one format to those of another. */
#include "formats/bytes.h"
#include "formats/colour.h"
#include "formats/exif.h"

#include <math.h>

static const pxf_chromaticities ADOBE_RGB = {
    {0.64, 0.33}, {0.21, 0.71}, {0.15, 0.06}, {0.3127, 0.329}};
#define ADOBE_RGB_GAMMA (563 / 256.0)

static bool has_gamma_or_primaries(const pxf_metadata *metadata)
{
    return metadata->gamma > 0 || pxf_chromaticities_known(&metadata->chromaticities);
}

pxf_colour_space pxf_colour_space_of(const pxf_metadata *metadata, bool linear)
{
    pxf_colour_space space =
        pxf_colour_space_of_codes(metadata->cicp.primaries, metadata->cicp.transfer);
    if (pxf_cicp_known(metadata->cicp) && (pxf_colour_space_known(&space) || !metadata->icc.size))
        return space;
    if (metadata->icc.size > 0)
        return (pxf_colour_space){.icc = metadata->icc.data, .icc_size = metadata->icc.size};
    if (pxf_chromaticities_known(&metadata->chromaticities))
        space.primaries = metadata->chromaticities;
    /* Programs write a gamma of 2.2 for sRGB, which is the nearest that they can say. */
    bool is_srgb = pxf_code_of_primaries(&space.primaries) == PXF_H273_BT709 &&
                   fabs(metadata->gamma - 2.2) < 0.03;
    if (linear || fabs(metadata->gamma - 1) < 0.001) {
        space.curve = PXF_CURVE_LINEAR;
    } else if (metadata->gamma > 0 && !is_srgb) {
        space.curve = PXF_CURVE_POWER;
        space.gamma = metadata->gamma;
    }
    return space;
}

/* A profile's curves cannot say HDR, so its tag 'cicp' does, and the curves are for other programs.
 */
static pxf_cicp find_hdr_codes(pxf_blob profile)
{
    enum { TABLE = 132, ENTRY = 12, CODES = 8 };
    if (profile.size < TABLE)
        return (pxf_cicp){0};
    size_t count = PXF_MIN(pxf_get_be(profile.data + TABLE - 4, 4), (profile.size - TABLE) / ENTRY);
    for (const uint8_t *entry = profile.data + TABLE; count-- > 0; entry += ENTRY) {
        size_t at = (size_t)pxf_get_be(entry + 4, 4) + CODES;
        if (memcmp(entry, "cicp", 4) == 0 && at + 2 <= profile.size &&
            (profile.data[at + 1] == PXF_H273_PQ || profile.data[at + 1] == PXF_H273_HLG))
            return (pxf_cicp){profile.data[at], profile.data[at + 1]};
    }
    return (pxf_cicp){0};
}

void pxf_colour_tags_read(pxf_reader *reader)
{
    pxf_metadata *metadata = &reader->info.metadata;
    if (reader->cmyk) {
        metadata->cicp = (pxf_cicp){0};
        metadata->chromaticities = (pxf_chromaticities){0};
        metadata->gamma = 0;
        return;
    }
    if (!pxf_cicp_known(metadata->cicp))
        metadata->cicp = find_hdr_codes(metadata->icc);
    if (pxf_cicp_known(metadata->cicp) || metadata->icc.size > 0)
        return;
    /* A camera's EXIF may also hold Adobe RGB's primaries, but its curve is told by name alone. */
    if (!reader->info.linear && metadata->gamma == 0 && pxf_exif_says_adobe_rgb(metadata->exif)) {
        metadata->chromaticities = ADOBE_RGB;
        metadata->gamma = ADOBE_RGB_GAMMA;
    }
    if (!has_gamma_or_primaries(metadata))
        return;
    if (reader->info.linear)
        metadata->gamma = 1;
    PXF_READER_LIST(reader, (pxf_part){.kind = PXF_PART_CICP}, "the colour tags");
}

static bool is_srgb(const pxf_colour_space *space, bool linear)
{
    pxf_colour_space srgb = PXF_SRGB_SPACE;
    srgb.curve = linear ? PXF_CURVE_LINEAR : PXF_CURVE_SRGB;
    return pxf_colour_space_equal(space, &srgb);
}

/* A curve that no step can decode has a code that H.273 reserves. */
static int32_t transfer_of(const pxf_colour_space *space)
{
    enum { RESERVED = 3 };
    static const uint8_t codes[] = {
        [PXF_CURVE_UNKNOWN] = RESERVED,       [PXF_CURVE_SRGB] = PXF_H273_SRGB,
        [PXF_CURVE_LINEAR] = PXF_H273_LINEAR, [PXF_CURVE_POWER] = RESERVED,
        [PXF_CURVE_PQ] = PXF_H273_PQ,         [PXF_CURVE_HLG] = PXF_H273_HLG};
    const bool like_srgb = space->curve == PXF_CURVE_POWER && fabs(space->gamma - 2.2) < 0.03;
    return like_srgb ? PXF_H273_SRGB : codes[space->curve];
}

/* The space after a chain's steps. Its curve is unknown if the samples did not have the one that
 * the steps take them to have. */
static pxf_colour_space recode(pxf_colour_space space, bool tagged, const pxf_writer *writer)
{
    const pxf_recoding *recoding = &writer->options.change.recoding;
    const pxf_colour_engine *engine =
        space.icc_size
            ? pxf_colour_engine_load(writer->options.log, pxf_output_name(writer->output))
            : NULL;
    if (engine)
        space = engine->describe(&space);
    pxf_colour_space made = {
        .primaries = space.primaries, .curve = space.curve, .gamma = space.gamma};
    if (pxf_recoding_changes_gamut(recoding))
        made.primaries = pxf_primaries_of_code(recoding->primaries[1]);
    if (!pxf_recoding_changes_curve(recoding))
        return made;
    const int32_t transfer =
        pxf_recoding_transfer(recoding, tagged ? transfer_of(&space) : PXF_H273_UNSPECIFIED);
    made.curve = transfer == PXF_H273_UNSPECIFIED ? PXF_CURVE_UNKNOWN
                                                  : pxf_colour_space_of_codes(0, transfer).curve;
    return made;
}

/* The profile as it is, unless the pixels have gone from colour to gray or back. */
static pxf_blob fit_profile(pxf_writer *writer, const pxf_colour_space *space)
{
    const char *name = pxf_output_name(writer->output);
    pxf_blob profile = {space->icc, space->icc_size};
    int32_t colours = pxf_layout_describe(writer->shape.layout)->colours;
    if (pxf_profile_inspect(&profile) == colours)
        return profile;
    const pxf_colour_engine *engine = pxf_colour_engine_load(writer->options.log, name);
    profile = engine ? engine->make_profile(space, colours == 1, &writer->arena) : (pxf_blob){0};
    if (engine && profile.size == 0)
        pxf_profile_notice_unusable(writer->options.log, name);
    return profile;
}

/* Copies the tags that the format has, and adds others if those do not tell the space. */
static bool express(pxf_writer *writer, const pxf_metadata *tags, const pxf_colour_space *space)
{
    const pxf_format *format = writer->format;
    pxf_metadata *written = &writer->metadata;
    bool has_codes = pxf_cicp_known(tags->cicp), has_profile = tags->icc.size > 0;
    bool srgb_gamut = pxf_code_of_primaries(&space->primaries) == PXF_H273_BT709;
    if (format->cicp)
        written->cicp = tags->cicp;
    if (format->chromaticities) {
        written->chromaticities = tags->chromaticities;
        written->gamma = tags->gamma;
    }
    /* Beside HDR's codes, a profile without them would be only a stand-in. */
    if (format->profile && has_profile &&
        (format->cicp || !pxf_curve_is_hdr(space->curve) || find_hdr_codes(tags->icc).transfer)) {
        written->icc = fit_profile(
            writer, &(pxf_colour_space){.icc = tags->icc.data, .icc_size = tags->icc.size});
        return written->icc.size > 0;
    }
    if ((format->cicp && has_codes) || is_srgb(space, false) || is_srgb(space, format->linear))
        return true;
    if (!pxf_colour_space_known(space) || space->icc_size > 0)
        return false;
    if (format->chromaticities && format->linear) {
        written->chromaticities = space->primaries;
        return true;
    }
    /* Few programs heed bare primaries, so those get a profile too. */
    if (format->chromaticities && srgb_gamut && tags->gamma > 0 && !has_codes)
        return true;
    if (format->profile)
        written->icc = fit_profile(writer, space);
    /* A format without tags takes linear samples as they are. */
    return written->icc.size > 0 || (is_srgb(space, true) && writer->shape.type == PXF_F32);
}

/* Only codes can say HDR, and a file that had codes keeps some. */
static pxf_metadata tags_of(const pxf_colour_space *space, const pxf_metadata *given)
{
    pxf_metadata tags = {0};
    uint8_t primaries = pxf_code_of_primaries(&space->primaries);
    if (primaries != PXF_H273_UNSPECIFIED &&
        (pxf_curve_is_hdr(space->curve) ||
         (space->curve == PXF_CURVE_SRGB && pxf_cicp_known(given->cicp)))) {
        tags.cicp = (pxf_cicp){primaries, (uint8_t)transfer_of(space)};
        return tags;
    }
    if (primaries != PXF_H273_BT709)
        tags.chromaticities = space->primaries;
    tags.gamma = space->curve == PXF_CURVE_LINEAR ? 1 : 0;
    return tags;
}

pxf_recolouring pxf_colour_tags_write(pxf_writer *writer, const pxf_metadata *given)
{
    const pxf_change *change = &writer->options.change;
    const pxf_inventory *inventory = &writer->metadata.inventory;
    const bool recoded = pxf_recoding_changes(&change->recoding);
    bool tagged =
        given->icc.size > 0 || pxf_cicp_known(given->cicp) || has_gamma_or_primaries(given);
    pxf_colour_space space =
        pxf_colour_space_of(given, !tagged && recoded && writer->options.source_linear);
    pxf_metadata tags = *given;
    if (recoded) {
        space = recode(space, tagged, writer);
        tags = tags_of(&space, given);
        tagged |= pxf_curve_is_hdr(space.curve) || pxf_recoding_changes_gamut(&change->recoding);
    }
    pxf_part_fate fate = PXF_PART_HELD;
    if (recoded && !pxf_colour_space_known(&space))
        fate = PXF_PART_FALSE;
    else if (!tagged || express(writer, &tags, &space))
        fate = PXF_PART_KEPT;
    pxf_inventory_settle(inventory, PXF_PART_CICP, fate);
    /* A profile that is passed on is for the encoder to mark. */
    if (recoded || writer->metadata.icc.size == 0)
        pxf_inventory_settle(inventory, PXF_PART_ICC, fate);
    if (change->kinds & PXF_CHANGE_COLOUR_SPACE)
        return is_srgb(&space, false) ? PXF_NOW_SRGB : PXF_NOW_OTHER;
    /* An sRGB profile that was dropped had overruled EXIF. */
    return !tagged && pxf_exif_says_adobe_rgb(given->exif) ? PXF_NOW_SRGB : PXF_SAME_COLOURS;
}
