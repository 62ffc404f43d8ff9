/* The attributes of an OpenEXR file that is written. */
#include "formats/bytes.h"
#include "formats/modules/exr.h"
#include "formats/revision.h"

#include <math.h>

void pxf_exr_add_word(pxf_text *text, uint32_t word)
{
    uint8_t bytes[4];
    pxf_put_number(bytes, 4, false, word);
    pxf_text_append(text, (const char *)bytes, sizeof bytes);
}

void pxf_exr_add_attribute(pxf_text *header, const char *name, const char *type, const void *value,
                           size_t size)
{
    pxf_text_append(header, name, strlen(name) + 1);
    pxf_text_append(header, type, strlen(type) + 1);
    pxf_exr_add_word(header, (uint32_t)size);
    if (size > 0)
        pxf_text_append(header, value, size);
}

/* For a value of up to eight floats or integers. */
static void add_numbers(pxf_text *header, const char *name, const char *type, const void *numbers,
                        size_t count)
{
    uint8_t bytes[8 * 4];
    pxf_copy_ordered(bytes, numbers, 4 * count, 4, false);
    pxf_exr_add_attribute(header, name, type, bytes, 4 * count);
}

void pxf_exr_claim(const pxf_inventory *inventory, pxf_exr_part code)
{
    for (pxf_part *part = NULL; (part = pxf_inventory_next(inventory, PXF_EXR, part));)
        if (part->code == code)
            part->fate = PXF_PART_KEPT;
}

/* The display window keeps its corner, and the data window takes its new place in it. Each is a
 * left, top, right and bottom. False if they would leave the format's range. */
static bool move_windows(const pxf_exr_file *source, const pxf_change *change, int32_t data[4],
                         int32_t display[4])
{
    const int32_t origin[] = {source->window.min.x, source->window.min.y};
    const int32_t corner[] = {source->display.min.x, source->display.min.y};
    const double edges[2][2] = {
        {(double)corner[0] - origin[0], source->display.max.x + 1.0 - origin[0]},
        {(double)corner[1] - origin[1], source->display.max.y + 1.0 - origin[1]}};
    bool framed = edges[0][0] != 0 || edges[1][0] != 0 || edges[0][1] != source->width ||
                  edges[1][1] != source->height;
    double moved[2][4];
    for (int axis = 0; axis < 2; axis++) {
        /* Where the two were one, they still are. */
        double low = framed ? INFINITY : 0, high = framed ? -INFINITY : change->to[axis];
        for (int i = 0; framed && i < 4; i++) {
            double at = round(
                pxf_homography_apply(&change->matrix, axis, edges[0][i & 1], edges[1][i / 2]));
            low = fmin(low, at);
            high = fmax(high, at);
        }
        moved[0][axis] = corner[axis] - low;
        moved[0][axis + 2] = moved[0][axis] + change->to[axis] - 1;
        moved[1][axis] = corner[axis];
        moved[1][axis + 2] = corner[axis] + fmax(high - low, 1) - 1;
    }
    for (int i = 0; i < 8; i++)
        if (!(fabs(moved[i / 4][i % 4]) < (1 << 30) - 1))
            return false;
    for (int i = 0; i < 4; i++) {
        data[i] = (int32_t)moved[0][i];
        display[i] = (int32_t)moved[1][i];
    }
    return true;
}

/* A resize that stretches the picture is taken to undo, or add to, the stretch of its pixels. */
static float move_aspect(const pxf_exr_file *source, const pxf_change *change)
{
    double scales[2],
        aspect = change->kinds & PXF_CHANGE_AXES ? 1 / source->aspect : source->aspect;
    if (source->aspect != 1 && pxf_change_scales(change, scales) &&
        fabs(scales[1] / scales[0] - 1) > 0.02)
        aspect *= scales[1] / scales[0];
    return (float)fmin(fmax(aspect, 1e-6), 1e6);
}

static int32_t add_frame(const pxf_writer *writer, const pxf_exr_file *source, pxf_text *header)
{
    const pxf_change *change = &writer->options.change;
    const pxf_metadata *metadata = &writer->metadata;
    int32_t data[4] = {0, 0, writer->shape.width - 1, writer->shape.height - 1}, display[4];
    float aspect = 1;
    memcpy(display, data, sizeof data);
    if (source && change->mapped) {
        if (move_windows(source, change, data, display))
            pxf_exr_claim(&metadata->inventory, PXF_EXR_WINDOWS);
        aspect = move_aspect(source, change);
        pxf_exr_claim(&metadata->inventory, PXF_EXR_ASPECT);
    }
    add_numbers(header, "dataWindow", "box2i", data, 4);
    add_numbers(header, "displayWindow", "box2i", display, 4);
    add_numbers(header, "pixelAspectRatio", "float", &aspect, 1);
    /* The density down the picture follows from the aspect ratio. */
    if (metadata->dpi_x > 0 && fabs(metadata->dpi_y / metadata->dpi_x / aspect - 1) < 0.01) {
        add_numbers(header, "xDensity", "float", &(float){(float)metadata->dpi_x}, 1);
        pxf_writer_kept(writer, PXF_PART_RESOLUTION);
    }
    return data[1];
}

/* An attribute may come only once. */
static void add_texts(const pxf_writer *writer, pxf_text *header)
{
    bool written[2] = {false, false};
    for (pxf_part *part = NULL;
         (part = pxf_inventory_next(&writer->metadata.inventory, NULL, part));) {
        bool owner = part->key != NULL;
        if (part->kind != PXF_PART_TEXT || written[owner] ||
            (owner && strcmp(part->key, "Copyright") != 0))
            continue;
        pxf_exr_add_attribute(header, owner ? "owner" : "comments", "string", part->data.data,
                              part->data.size);
        part->fate = PXF_PART_KEPT;
        written[owner] = true;
    }
}

static bool add_records(const pxf_writer *writer, pxf_text *header)
{
    bool has_centre = false, has_width = false, long_names = false;
    for (pxf_part *part = NULL;
         (part = pxf_inventory_next(&writer->metadata.inventory, PXF_EXR, part));) {
        if (part->kind != PXF_PART_TAG || part->code != PXF_EXR_ATTRIBUTE)
            continue;
        size_t length = strlen(part->key);
        pxf_text_append(header, (const char *)part->data.data, part->data.size);
        part->fate = PXF_PART_KEPT;
        has_centre |= strcmp(part->key, "screenWindowCenter") == 0;
        has_width |= strcmp(part->key, "screenWindowWidth") == 0;
        long_names |= PXF_MAX(length, strlen((const char *)part->data.data + length + 1)) >
                      PXF_EXR_SHORT_NAME;
    }
    if (!has_centre)
        add_numbers(header, "screenWindowCenter", "v2f", (const float[]){0, 0}, 2);
    if (!has_width)
        add_numbers(header, "screenWindowWidth", "float", &(float){1}, 1);
    return long_names;
}

void pxf_exr_write_attributes(const pxf_writer *writer, const pxf_exr_file *source,
                              pxf_text *header, int32_t *top, bool *long_names)
{
    const pxf_chromaticities *xy = &writer->metadata.chromaticities;
    const double *const points[] = {xy->red, xy->green, xy->blue, xy->white};
    float primaries[8];
    for (size_t i = 0; i < PXF_COUNT(primaries); i++)
        primaries[i] = (float)points[i / 2][i % 2];
    if (pxf_chromaticities_known(xy))
        add_numbers(header, "chromaticities", "chromaticities", primaries, 8);
    pxf_exr_add_attribute(header, "compression", "compression", &(uint8_t){EXR_COMPRESSION_ZIP}, 1);
    pxf_exr_add_attribute(header, "lineOrder", "lineOrder", &(uint8_t){EXR_LINEORDER_INCREASING_Y},
                          1);
    *top = add_frame(writer, source, header);
    add_texts(writer, header);
    *long_names |= add_records(writer, header);
}
