#include "formats/xmp.h"

#include "formats/place.h"

#include <string.h>

/* The `home` of parts that lie inside XMP. */
static const char HOME[] = "xmp";

/* Google's cameras put whole files into XMP, in Base64. */
static const struct {
    const char *name, *data, *keys;
    pxf_part_kind kind;
    uint32_t false_by;
} PAYLOADS[] = {
    {"a depth map in XMP", "GDepth:Data", "GDepth:* GFocus:*", PXF_PART_PICTURE,
     PXF_CHANGE_GEOMETRY},
    {"a picture in XMP", "GImage:Data", "GImage:*", PXF_PART_PICTURE, PXF_CHANGE_PIXELS},
    {"sound in XMP", "GAudio:Data", "GAudio:*", PXF_PART_TRACK, 0},
};

/* Properties that cannot be mended. One without a name only tells how the file was stored. */
static const struct {
    const char *name, *keys;
    uint32_t false_by;
} PERISHABLES[] = {
    {"XMP's thumbnail", "xmp:Thumbnails", PXF_CHANGE_PIXELS},
    {"the subject area", "exif:SubjectArea exif:SubjectLocation", PXF_CHANGE_GEOMETRY},
    {"regions of the picture", "Iptc4xmpExt:ImageRegion acdsee-rs:Regions", PXF_CHANGE_GEOMETRY},
    {"Camera Raw's crop", "crs:Crop* crs:HasCrop", PXF_CHANGE_FRAMING},
    {"Camera Raw's local corrections", "crs:*BasedCorrections crs:Retouch* crs:RedEyeInfo",
     PXF_CHANGE_FRAMING},
    {NULL, "tiff:BitsPerSample tiff:SamplesPerPixel tiff:PhotometricInterpretation",
     PXF_CHANGE_TYPE | PXF_CHANGE_CHANNELS},
    {NULL, "photoshop:ColorMode", PXF_CHANGE_CHANNELS | PXF_CHANGE_COLOUR_SPACE},
};

/* What announces the pictures and clips that follow a JPEG's end, by the `key` of their parts. */
static const struct {
    const char *semantic, *keys;
} ANNOUNCEMENTS[] = {
    {"GainMap", "hdrgm:* HDRGainMap:*"},
    {"MotionPhoto", "GCamera:MotionPhoto* GCamera:MicroVideo*"},
    {"Depth", "Device:Container Device:Cameras Device:Profiles"},
};

/* Beside those that pxf_key_tells_place knows by their words. */
static const char PLACE_KEYS[] =
    "photoshop:State dc:coverage drone-dji:*TargetAlt drone-dji:*AbsAlt";

static const char COLOUR_KEYS[] = "photoshop:ICCProfile tiff:WhitePoint tiff:PrimaryChromaticities "
                                  "tiff:TransferFunction exif:Gamma exifEX:Gamma";

/* Spares most readers the parser. Text with a zero among its first bytes is UTF-16. */
static bool may_mention(pxf_blob packet, const char *word)
{
    return packet.size > 4 &&
           (memchr(packet.data, 0, 4) || memmem(packet.data, packet.size, word, strlen(word)));
}

void pxf_xmp_read(pxf_metadata *metadata, pxf_arena *arena)
{
    bool turns = metadata->orientation == 0 && may_mention(metadata->xmp, "Orientation");
    bool carries = may_mention(metadata->xmp, ":Data") || metadata->xmp_extension.size > 0;
    if (!turns && !carries)
        return;
    pxf_arena scratch = {0};
    pxf_xmp xmp;
    if (pxf_xmp_open(&xmp, metadata->xmp, metadata->xmp_extension, &scratch) ||
        pxf_xmp_open(&xmp, metadata->xmp, (pxf_blob){0}, &scratch)) {
        double orientation = pxf_xmp_number(pxf_xmp_field(xmp.root, "tiff:Orientation"));
        if (turns && orientation >= 1 && orientation <= 8)
            metadata->orientation = (int32_t)orientation;
        for (uint32_t i = 0; i < PXF_COUNT(PAYLOADS); i++)
            if (pxf_xmp_field(xmp.root, PAYLOADS[i].data))
                pxf_inventory_add(&metadata->inventory, arena,
                                  (pxf_part){.kind = PAYLOADS[i].kind,
                                             .false_by = PAYLOADS[i].false_by,
                                             .home = HOME,
                                             .code = i},
                                  "%s", PAYLOADS[i].name);
    }
    arena->failed |= scratch.failed;
    pxf_arena_free(&scratch);
}

/* These files have metadata of their own, so they go with the place. */
static void revise_payloads(pxf_xmp *xmp, const pxf_revision *revision)
{
    for (uint32_t i = 0; i < PXF_COUNT(PAYLOADS); i++) {
        pxf_part *part = pxf_inventory_next(revision->inventory, HOME, NULL);
        while (part && part->code != i)
            part = pxf_inventory_next(revision->inventory, HOME, part);
        if (part && !revision->strip_gps)
            part->fate = PXF_PART_KEPT;
        else
            pxf_xmp_remove_all(xmp, PAYLOADS[i].keys);
    }
}

static bool will_follow(const pxf_revision *revision, const char *semantic)
{
    const char *home = revision->format->name;
    for (pxf_part *part = NULL; (part = pxf_inventory_next(revision->inventory, home, part));)
        if (part->key && pxf_part_is_content(part->kind) && strcmp(part->key, semantic) == 0)
            return true;
    return false;
}

/* The lost pictures are named as parts, so their entries go without a word. */
static void revise_announcements(pxf_xmp *xmp, const pxf_revision *revision)
{
    pxf_xml_node *directory = pxf_xmp_field(xmp->root, "Container:Directory");
    bool some = false;
    for (pxf_xml_node *item = NULL; (item = pxf_xmp_item(directory, item));) {
        const pxf_xml_node *fields = pxf_xmp_field(item, "Container:Item");
        const char *semantic =
            pxf_xmp_value(pxf_xmp_field(fields ? fields : item, "Item:Semantic"));
        if (will_follow(revision, semantic))
            some = true;
        else if (strcmp(semantic, "Primary") != 0)
            pxf_xmp_remove(xmp, item);
    }
    if (!some)
        pxf_xmp_remove(xmp, directory);
    for (size_t i = 0; i < PXF_COUNT(ANNOUNCEMENTS); i++)
        if (!will_follow(revision, ANNOUNCEMENTS[i].semantic))
            pxf_xmp_remove_all(xmp, ANNOUNCEMENTS[i].keys);
}

static void revise_colours(pxf_xmp *xmp, pxf_recolouring colours)
{
    pxf_xml_node *index = pxf_xmp_field(xmp->root, "exifEX:InteroperabilityIndex");
    pxf_xmp_remove_all(xmp, COLOUR_KEYS);
    pxf_xmp_set(xmp, pxf_xmp_field(xmp->root, "exif:ColorSpace"), "%d",
                colours == PXF_NOW_SRGB ? 1 : 0xffff);
    if (colours == PXF_NOW_SRGB)
        pxf_xmp_set(xmp, index, "R98");
    else
        pxf_xmp_remove(xmp, index);
}

static void strip_place(pxf_xmp *xmp, const pxf_revision *revision)
{
    for (pxf_xml_node *node = xmp->root; (node = pxf_xmp_next(xmp->root, node));)
        if (strncmp(node->name, "xmlns", 5) != 0 &&
            (pxf_key_tells_place(pxf_xmp_local_name(node)) || pxf_xmp_matches(node, PLACE_KEYS)))
            pxf_xmp_remove(xmp, node);
    if (pxf_xmp_remove_all(xmp, "xmp:Thumbnails"))
        pxf_inventory_add(revision->inventory, revision->arena,
                          (pxf_part){.kind = PXF_PART_PREVIEW}, "XMP's thumbnail");
    /* Writing the tree anew also drops comments, and whatever lay in the packet's padding. */
    xmp->edited = true;
}

void pxf_xmp_revise(pxf_xmp *xmp, const pxf_revision *revision)
{
    pxf_xml_node *type = pxf_xmp_field(xmp->root, "dc:format");
    if (strncmp(pxf_xmp_value(type), "image/", 6) == 0)
        pxf_xmp_set(xmp, type, "image/%s", revision->format->name);
    pxf_xmp_revise_geometry(xmp, revision);
    for (size_t i = 0; i < PXF_COUNT(PERISHABLES); i++)
        if (revision->change->kinds & PERISHABLES[i].false_by &&
            pxf_xmp_remove_all(xmp, PERISHABLES[i].keys) && PERISHABLES[i].name)
            pxf_revision_strike(revision, PERISHABLES[i].name);
    revise_payloads(xmp, revision);
    revise_announcements(xmp, revision);
    if (revision->colours != PXF_SAME_COLOURS)
        revise_colours(xmp, revision->colours);
    if (revision->strip_gps)
        strip_place(xmp, revision);
}
