/* What the header of an OpenEXR file lists: which channels are the picture, and the attributes. */
#include "formats/bytes.h"
#include "formats/modules/exr.h"

#include <math.h>

enum { FIRST_HEADER = 8, LONGEST_NAME = 255 };

size_t pxf_exr_layer_length(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? (size_t)(dot - name) + 1 : 0;
}

/* The channel with this last name in the layer of channel `member`; else -1. Names are in order, so
 * a layer's channels lie together. */
static int32_t find_sibling(const exr_attr_chlist_t *list, int32_t member, const char *last)
{
    const char *layer = list->entries[member].name.str;
    size_t length = pxf_exr_layer_length(layer);
    int32_t i = member;
    while (i > 0 && strncmp(list->entries[i - 1].name.str, layer, length) == 0)
        i--;
    for (; i < list->num_channels && strncmp(list->entries[i].name.str, layer, length) == 0; i++)
        if (strcmp(list->entries[i].name.str + length, last) == 0)
            return i;
    return -1;
}

/* Renderers name the finished picture among their passes in these ways. */
static int32_t rank_layer(const char *name)
{
    static const char *const finished[] = {"Combined.", "eauty.", "rgba.", "RGBA."};
    if (pxf_exr_layer_length(name) == 0)
        return 3;
    for (size_t i = 0; i < PXF_COUNT(finished); i++)
        if (strstr(name, finished[i]))
            return 2;
    return 1;
}

/* The picture is the best layer that has colours, else luminance, else the first channel. */
static void choose_picture(pxf_exr_file *file)
{
    static const struct {
        const char *colours[3], *alpha;
    } spellings[] = {{{"R", "G", "B"}, "A"},
                     {{"RY", "Y", "BY"}, "A"},
                     {{"r", "g", "b"}, "a"},
                     {{"red", "green", "blue"}, "alpha"},
                     {{"Y"}, "A"}};
    const exr_attr_chlist_t *list = file->list;
    int32_t best = 0, alpha = -1;
    file->channels = 1;
    for (size_t s = 0; s < PXF_COUNT(spellings); s++)
        for (int32_t i = 0; i < list->num_channels; i++) {
            const char *name = list->entries[i].name.str, *const *colours = spellings[s].colours;
            /* Within a layer, Y is more often part of a vector. */
            int32_t rank = colours[1] || !pxf_exr_layer_length(name) ? rank_layer(name) : 0;
            if (rank <= best || strcmp(name + pxf_exr_layer_length(name), colours[0]) != 0)
                continue;
            int32_t second = colours[1] ? find_sibling(list, i, colours[1]) : 0;
            int32_t third = colours[1] ? find_sibling(list, i, colours[2]) : 0;
            if (second < 0 || third < 0)
                continue;
            best = rank;
            memcpy(file->sources, (int32_t[]){i, second, third}, 3 * sizeof i);
            file->channels = colours[1] ? 3 : 1;
            file->luminance_chroma = strcmp(colours[0], "RY") == 0;
            alpha = find_sibling(list, i, spellings[s].alpha);
        }
    if (alpha >= 0)
        file->sources[file->channels++] = alpha;
}

bool pxf_exr_in_picture(const pxf_exr_file *file, int32_t channel)
{
    for (int32_t c = 0; c < file->channels; c++)
        if (file->sources[c] == channel)
            return true;
    return false;
}

/* A writer moves these parts itself, if it can tell where to. */
static bool can_follow(pxf_part *part, const pxf_change *change, pxf_arena *arena)
{
    (void)part, (void)arena;
    return change->mapped;
}

static pxf_part movable(pxf_part_kind kind, pxf_exr_part code)
{
    return (pxf_part){.kind = kind,
                      .false_by = PXF_CHANGE_GEOMETRY,
                      .update = can_follow,
                      .home = PXF_EXR,
                      .code = code};
}

void pxf_exr_choose_channels(pxf_reader *reader)
{
    pxf_exr_file *file = reader->state;
    const char *listed = "";
    bool integers = false;
    choose_picture(file);
    for (int32_t i = 0; i < file->list->num_channels; i++) {
        const char *name = file->list->entries[i].name.str;
        size_t layer = pxf_exr_layer_length(name);
        pxf_part part = movable(PXF_PART_BAND, PXF_EXR_CHANNELS);
        if (pxf_exr_in_picture(file, i)) {
            integers |= file->list->entries[i].pixel_type == EXR_PIXEL_UINT;
            continue;
        }
        if (layer == 0)
            PXF_READER_LIST(reader, part, "the channel '%s'", name);
        else if (pxf_exr_layer_length(listed) != layer || strncmp(listed, name, layer) != 0)
            PXF_READER_LIST(reader, part, "the layer '%.*s'", (int)layer - 1, name);
        listed = name;
    }
    if (integers)
        PXF_READER_LIST(
            reader,
            (pxf_part){.kind = PXF_PART_PRECISION, .home = PXF_EXR, .code = PXF_EXR_INTEGERS},
            "32-bit integer samples");
}

static bool is_among(const char *name, const char *words)
{
    size_t length = strlen(name);
    for (const char *at = words; (at = strstr(at, name)); at++)
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    return false;
}

static uint32_t false_by(const char *name)
{
    static const struct {
        const char *names;
        uint32_t kinds;
    } rules[] = {
        {"preview acesImageContainerFlag", PXF_CHANGE_ENCODING},
        {"envmap wrapmodes worldToNDC screenWindowCenter screenWindowWidth", PXF_CHANGE_FRAMING},
        {"originalDataWindow sensorPhotositePitch ascFramingDecisionList", PXF_CHANGE_GEOMETRY},
        {"whiteLuminance adoptedNeutral colorInteropID oiio:ColorSpace", PXF_CHANGE_COLOUR_SPACE},
        {"oiio:SHA-1 oiio:AverageColor oiio:ConstantColor", PXF_CHANGE_PIXELS},
    };
    for (size_t i = 0; i < PXF_COUNT(rules); i++)
        if (is_among(name, rules[i].names))
            return rules[i].kinds;
    return 0;
}

static float get_real(const uint8_t *value, size_t index)
{
    uint32_t word = pxf_get_le(value + 4 * index, 4);
    return pxf_get_float((const uint8_t *)&word, 0);
}

typedef struct attribute {
    const char *name, *type;
    pxf_blob value, record;
} attribute;

static bool is(const attribute *found, const char *name, const char *type, size_t size)
{
    return strcmp(found->name, name) == 0 && strcmp(found->type, type) == 0 &&
           (size == 0 || found->value.size == size);
}

/* True if the attribute says nothing, or what it says is now among the metadata's members. */
static bool absorb(pxf_metadata *metadata, const attribute *found, float aspect)
{
    static const char storage[] = "channels compression dataWindow displayWindow lineOrder tiles "
                                  "type chunkCount version pixelAspectRatio dwaCompressionLevel";
    const uint8_t *value = found->value.data;
    if (is(found, "chromaticities", "chromaticities", 32)) {
        pxf_chromaticities *xy = &metadata->chromaticities;
        double *const points[] = {xy->red, xy->green, xy->blue, xy->white};
        for (size_t i = 0; i < 8; i++)
            points[i / 2][i % 2] = get_real(value, i);
    } else if (is(found, "xDensity", "float", 4) && get_real(value, 0) > 0 &&
               isfinite(get_real(value, 0))) {
        metadata->dpi_x = get_real(value, 0);
        metadata->dpi_y = metadata->dpi_x * aspect;
    } else if (is(found, "Orientation", "int", 4) && pxf_get_le(value, 4) <= 8) {
        metadata->orientation = (int32_t)pxf_get_le(value, 4); /* OpenImageIO's, from EXIF */
    } else {
        return is_among(found->name, storage) ||
               (is(found, "screenWindowWidth", "float", 4) && get_real(value, 0) == 1) ||
               (is(found, "screenWindowCenter", "v2f", 8) && get_real(value, 0) == 0 &&
                get_real(value, 1) == 0);
    }
    return true;
}

/* OpenEXR does not say how text is encoded, so only ASCII can go to other formats. */
static bool is_ascii(pxf_blob text)
{
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] == 0 || text.data[i] > 127)
            return false;
    return true;
}

static void list_attribute(pxf_reader *reader, const attribute *found)
{
    if (absorb(&reader->info.metadata, found, ((const pxf_exr_file *)reader->state)->aspect))
        return;
    pxf_part part = {.kind = strcmp(found->type, "preview") == 0 ? PXF_PART_PREVIEW : PXF_PART_TAG,
                     .false_by = false_by(found->name),
                     .home = PXF_EXR,
                     .key = found->name,
                     .code = PXF_EXR_ATTRIBUTE,
                     .data = found->record};
    bool owner = is(found, "owner", "string", 0);
    if ((owner || is(found, "comments", "string", 0)) && is_ascii(found->value))
        part = (pxf_part){
            .kind = PXF_PART_TEXT, .key = owner ? "Copyright" : NULL, .data = found->value};
    PXF_READER_LIST(reader, part, "the attribute '%s'", found->name);
}

/* The size of the record at `position`, and of what comes before its value; 1 at a header's end. */
static pxf_status measure_record(pxf_input *input, int64_t position, size_t *size, size_t *head,
                                 pxf_error *error)
{
    uint8_t bytes[2 * (LONGEST_NAME + 1) + 4 + 2] = {0};
    int64_t left = PXF_MAX(pxf_input_size(input) - position, 0);
    PXF_TRY(pxf_input_read_at(input, position, bytes,
                              (size_t)PXF_MIN(left, (int64_t)sizeof bytes - 2), error));
    size_t type = strlen((const char *)bytes) + 1;
    *head = type + strlen((const char *)bytes + type) + 1 + 4;
    if (type > 1 && *head > sizeof bytes - 2)
        return pxf_fail_format(error, "damaged OpenEXR: an attribute's name is too long");
    *size = type == 1 ? 1 : *head + pxf_get_le(bytes + *head - 4, 4);
    return PXF_OK;
}

/* The library hands out only parsed values, so the records are taken from the file, which it has
 * checked by now. That way an attribute of any type is passed on as it was. */
static pxf_status list_records(pxf_reader *reader, int32_t wanted, pxf_error *error)
{
    int64_t position = FIRST_HEADER;
    for (int32_t part = 0; part <= wanted;) {
        size_t size, head;
        attribute found;
        PXF_TRY(measure_record(reader->input, position, &size, &head, error));
        if (size == 1) {
            part++;
        } else if (part == wanted) {
            PXF_TRY(pxf_reader_keep_part(reader, position, size, &found.record, error));
            found.name = (const char *)found.record.data;
            found.type = found.name + strlen(found.name) + 1;
            found.value = (pxf_blob){found.record.data + head, size - head};
            list_attribute(reader, &found);
        }
        position += (int64_t)size;
    }
    return PXF_OK;
}

pxf_status pxf_exr_list_attributes(pxf_reader *reader, pxf_error *error)
{
    const pxf_exr_file *file = reader->state;
    const exr_attr_box2i_t *data = &file->window, *display = &file->display;
    if (data->min.x != 0 || data->min.y != 0 || display->min.x != 0 || display->min.y != 0 ||
        data->max.x != display->max.x || data->max.y != display->max.y)
        PXF_READER_LIST(reader, movable(PXF_PART_TAG, PXF_EXR_WINDOWS),
                        "the data and display windows");
    if (file->aspect != 1)
        PXF_READER_LIST(reader, movable(PXF_PART_TAG, PXF_EXR_ASPECT), "the pixel aspect ratio");
    return list_records(reader, file->part, error);
}
