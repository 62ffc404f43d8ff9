/* Descriptions that programs read. They tell how to arrange the file's pages, so a false one makes
 * the file unreadable. */
#include "formats/tiff/tiff.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_AXES = 32 };

static bool begins(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static pxf_blob blob_of(const char *text)
{
    return (pxf_blob){(const uint8_t *)text, strlen(text)};
}

static pxf_blob keep_text(pxf_text *text, pxf_arena *arena)
{
    const char *kept = pxf_arena_string(arena, pxf_text_string(text), text->length);
    arena->failed |= text->failed;
    pxf_text_free(text);
    return blob_of(kept ? kept : "");
}

static pxf_part description_part(pxf_blob text, uint32_t false_by)
{
    return (pxf_part){.kind = PXF_PART_TAG,
                      .false_by = false_by,
                      .home = PXF_TIFF_HOME,
                      .code = PXF_TIFF_DESCRIPTION,
                      .data = text};
}

void pxf_tiff_list_stack(const pxf_tiff_page *page, double images)
{
    /* Not PXF_PART_PAGES, since no choice of a page reaches them. */
    if (images > page->reader->info.pages)
        PXF_READER_LIST(page->reader, (pxf_part){.kind = PXF_PART_PICTURE},
                        "the other images of the stack");
}

/* What makes an account of the array's axes and type false, beside its size. Planes of colour are
 * written interleaved. */
static uint32_t layout_changes(const pxf_tiff_page *page)
{
    const pxf_file_coding *coding = &page->reader->info.coding;
    bool rearranged = coding->planar && pxf_coding_further_bands(coding) == 0;
    return PXF_CHANGE_CHANNELS | PXF_CHANGE_PAGES | (rearranged ? PXF_CHANGE_ENCODING : 0);
}

/* --- ImageJ: lines of key=value --- */

enum { IMAGEJ_COUNTS = 1 };

static const struct {
    const char *keys; /* NULL: all others */
    uint32_t false_by;
    const char *name;
} IMAGEJ[] = {
    {NULL, 0, "ImageJ's description"},
    [IMAGEJ_COUNTS] = {"images channels slices frames hyperstack mode loop order", 0,
                       "ImageJ's description"},
    {"min max cf c0 c1 c2 c3 c4 vunit zeroclip 8bitcolor",
     PXF_CHANGE_VALUES | PXF_CHANGE_CHANNELS | PXF_CHANGE_TYPE, "ImageJ's calibration of values"},
    {"xorigin yorigin inverty", PXF_CHANGE_GEOMETRY, "ImageJ's origin"},
};

static size_t imagej_group(const char *line)
{
    char key[16] = {0};
    memcpy(key, line, PXF_MIN(strcspn(line, "=\n"), sizeof key - 1));
    size_t group = PXF_COUNT(IMAGEJ) - 1;
    while (group > 0 && !pxf_extension_listed(IMAGEJ[group].keys, key))
        group--;
    return group;
}

static void list_imagej(const pxf_tiff_page *page, const char *text)
{
    pxf_text lines[PXF_COUNT(IMAGEJ)] = {0};
    const pxf_page_walk *walk = &page->reader->info.walk;
    long images = 1;
    for (size_t length; *text; text += length + (text[length] == '\n')) {
        length = strcspn(text, "\n");
        pxf_text_printf(&lines[imagej_group(text)], "%.*s\n", (int)length, text);
        if (begins(text, "images="))
            images = strtol(text + strlen("images="), NULL, 10);
    }
    pxf_tiff_list_stack(page, (double)images);
    /* Otherwise the counts go unnamed, since the loss of the pages is named already. */
    bool counts_hold = walk->complete && images == walk->pages;
    for (size_t i = 0; i < PXF_COUNT(IMAGEJ); i++) {
        pxf_blob kept = keep_text(&lines[i], &page->reader->arena);
        if (kept.size && (i != IMAGEJ_COUNTS || counts_hold))
            PXF_READER_LIST(page->reader, description_part(kept, IMAGEJ[i].false_by), "%s",
                            IMAGEJ[i].name);
    }
}

/* --- tifffile: JSON that begins with the array's shape --- */

static const char SHAPE[] = "{\"shape\": [";

typedef struct array_shape {
    long lengths[MOST_AXES];
    int axes;
    const char *rest; /* from the closing bracket on */
} array_shape;

static bool parse_shape(const char *text, array_shape *shape)
{
    char *end;
    *shape = (array_shape){0};
    if (!begins(text, SHAPE))
        return false;
    for (text += strlen(SHAPE); shape->axes < MOST_AXES; text = end + 1) {
        shape->lengths[shape->axes++] = strtol(text, &end, 10);
        if (*end != ',')
            return *(shape->rest = end) == ']';
    }
    return false;
}

static bool update_shape(pxf_part *part, const pxf_change *change, pxf_arena *arena)
{
    array_shape shape;
    if (part->false_by & ~(uint32_t)PXF_CHANGE_SIZE & change->kinds ||
        !parse_shape((const char *)part->data.data, &shape))
        return false;
    int rows = 0, matches = 0;
    for (int i = 0; i + 1 < shape.axes; i++)
        if (shape.lengths[i] == change->from[1] && shape.lengths[i + 1] == change->from[0]) {
            rows = i;
            matches++;
        }
    shape.lengths[rows] = change->to[1];
    shape.lengths[rows + 1] = change->to[0];
    pxf_text text = {0};
    for (int i = 0; i < shape.axes; i++)
        pxf_text_printf(&text, "%s%ld", i ? ", " : SHAPE, shape.lengths[i]);
    pxf_text_add(&text, shape.rest);
    part->data = keep_text(&text, arena);
    return matches == 1;
}

static void list_shape(const pxf_tiff_page *page, const char *text, const array_shape *shape)
{
    const pxf_file_info *info = &page->reader->info;
    double samples = 1;
    for (int i = 0; i < shape->axes; i++)
        samples *= (double)shape->lengths[i];
    double images = samples / info->shape.width / info->shape.height / info->coding.samples;
    /* A truncated array has one directory, whatever other arrays the file holds. */
    bool truncated = strstr(shape->rest, "\"truncated\": true");
    pxf_tiff_list_stack(page, truncated && images > 1 ? INFINITY : images);
    bool whole = info->walk.complete && !truncated && images <= info->pages;
    /* A shape alone says no more than the directories do, unless it arranges them. */
    if (begins(shape->rest, "]}") && !(whole && images > 1))
        return;
    pxf_part part =
        description_part(blob_of(text), PXF_CHANGE_SIZE | layout_changes(page) |
                                            (images > 1 && !whole ? PXF_CHANGE_ENCODING : 0));
    part.update = update_shape;
    PXF_READER_LIST(page->reader, part, "the JSON description");
}

/* --- Others --- */

static void list_ome(const pxf_tiff_page *page, const char *text)
{
    pxf_part part = description_part(blob_of(text),
                                     PXF_CHANGE_GEOMETRY | PXF_CHANGE_TYPE | layout_changes(page));
    part.update = pxf_tiff_update_ome;
    PXF_READER_LIST(page->reader, part, "the OME-XML");
}

/* Slide scanners and microscopes describe the tiles, levels and planes of their own files. */
static bool describes_layout(const char *text)
{
    static const char *const starts[] = {
        "<?xml", "<MetaData>", "Aperio ", "SCIFIO=", "shape=", "state.", "frameNumbers"};
    for (size_t i = 0; i < PXF_COUNT(starts); i++)
        if (begins(text, starts[i]))
            return true;
    return text[0] == '{' && strstr(text, "\"shape\":");
}

pxf_tiff_description pxf_tiff_list_description(const pxf_tiff_page *page)
{
    const char *text = pxf_tiff_text(page, PXF_TAG_DESCRIPTION);
    array_shape shape;
    if (!text)
        return PXF_TIFF_FOR_PEOPLE;
    if (begins(text, "ImageJ=")) {
        list_imagej(page, text);
        return strstr(text, "\nunit=") ? PXF_TIFF_CALIBRATED : PXF_TIFF_FOR_PROGRAMS;
    }
    if (text[0] == '<' && strstr(text, "openmicroscopy.org/")) {
        list_ome(page, text);
    } else if (parse_shape(text, &shape)) {
        list_shape(page, text, &shape);
    } else if (describes_layout(text)) {
        uint32_t false_by = PXF_CHANGE_GEOMETRY | PXF_CHANGE_TYPE | layout_changes(page);
        PXF_READER_LIST(page->reader, description_part(blob_of(text), false_by),
                        "the description of the file's layout");
    } else {
        return PXF_TIFF_FOR_PEOPLE;
    }
    return PXF_TIFF_FOR_PROGRAMS;
}
