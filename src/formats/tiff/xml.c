/* Mends the XML that OME and GDAL keep in a TIFF's tags. */
#include "formats/tiff/tiff.h"
#include "formats/xmp_tree.h"

#include <math.h>
#include <string.h>

/* The first attribute or element of this name after `previous`, which may be NULL. */
static pxf_xml_node *child(const pxf_xml_node *parent, const char *name,
                           const pxf_xml_node *previous)
{
    pxf_xml_node *node = previous ? previous->next : parent ? parent->first : NULL;
    while (node && (node->removed || strcmp(pxf_xmp_local_name(node), name) != 0))
        node = node->next;
    return node;
}

static void remove_after(pxf_xml_node *parent, const char *name, const pxf_xml_node *previous)
{
    for (pxf_xml_node *node; (node = child(parent, name, previous));)
        node->removed = true;
}

static void set_number(pxf_xmp *xml, pxf_xml_node *pixels, const char *name, double value)
{
    pxf_xmp_set(xml, child(pixels, name, NULL), "%.15g", value);
}

/* Which channel the page is cannot be told here, so of several none is described. */
static bool keep_one_plane(pxf_xmp *xml, pxf_xml_node *pixels)
{
    pxf_xml_node *data = child(pixels, "TiffData", NULL), *channel = child(pixels, "Channel", NULL);
    double samples = fmax(pxf_xmp_number(child(channel, "SamplesPerPixel", NULL)), 1);
    bool several = pxf_xmp_number(child(pixels, "SizeC", NULL)) > samples;
    if (!data || (several && samples > 1))
        return false;
    if (several)
        remove_after(pixels, "Channel", NULL);
    remove_after(pixels, "Plane", NULL);
    remove_after(pixels, "TiffData", data);
    for (pxf_xml_node *node = data->first; node; node = node->next)
        node->removed = true;
    set_number(xml, pixels, "SizeC", samples);
    set_number(xml, pixels, "SizeZ", 1);
    set_number(xml, pixels, "SizeT", 1);
    return true;
}

static bool scale_pixels(pxf_xmp *xml, pxf_xml_node *pixels, const pxf_change *change)
{
    pxf_xml_node *x = child(pixels, "PhysicalSizeX", NULL),
                 *y = child(pixels, "PhysicalSizeY", NULL);
    pxf_homography back;
    set_number(xml, pixels, "SizeX", change->to[0]);
    set_number(xml, pixels, "SizeY", change->to[1]);
    if (!x && !y)
        return true;
    const double old[] = {pxf_xmp_number(x), pxf_xmp_number(y)};
    if (!change->mapped || !pxf_homography_invert(&change->matrix, &back) || back.at[2][0] != 0 ||
        back.at[2][1] != 0 || isnan(old[0] + old[1]) ||
        strcmp(pxf_xmp_value(child(pixels, "PhysicalSizeXUnit", NULL)),
               pxf_xmp_value(child(pixels, "PhysicalSizeYUnit", NULL))) != 0)
        return false;
    for (int axis = 0; axis < 2; axis++)
        set_number(xml, pixels, axis ? "PhysicalSizeY" : "PhysicalSizeX",
                   hypot(back.at[0][axis] * old[0], back.at[1][axis] * old[1]) /
                       fabs(back.at[2][2]));
    return true;
}

bool pxf_tiff_update_ome(pxf_part *part, const pxf_change *change, pxf_arena *arena)
{
    pxf_xmp xml;
    if (part->false_by & change->kinds & ~(uint32_t)(PXF_CHANGE_GEOMETRY | PXF_CHANGE_PAGES) ||
        !pxf_xmp_open(&xml, part->data, (pxf_blob){0}, arena))
        return false;
    pxf_xml_node *image = child(xml.root, "Image", NULL), *pixels = child(image, "Pixels", NULL);
    /* Regions are drawn on certain planes and places, and annotations may be anything. */
    bool drawn_on =
        child(xml.root, "ROI", NULL) ||
        (change->kinds & PXF_CHANGE_PAGES && strstr((const char *)part->data.data, "Modulo"));
    if (!pixels || drawn_on || child(xml.root, "Image", image) ||
        pxf_xmp_number(child(pixels, "SizeX", NULL)) != change->from[0] ||
        (change->kinds & PXF_CHANGE_PAGES && !keep_one_plane(&xml, pixels)) ||
        (change->kinds & PXF_CHANGE_GEOMETRY && !scale_pixels(&xml, pixels, change)))
        return false;
    part->data = pxf_xmp_write_plain(&xml, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    return true;
}

bool pxf_tiff_update_gdal(pxf_part *part, const pxf_change *change, pxf_arena *arena)
{
    static const char statistics[] = "STATISTICS_";
    pxf_ifd_file file = {.blob = part->data};
    pxf_ifd_entry entry;
    if (change->kinds & (PXF_CHANGE_CHANNELS | PXF_CHANGE_TYPE) || !pxf_ifd_open(&file) ||
        !pxf_ifd_entry_at(&file, file.first, 0, &entry))
        return false;
    const char *text = pxf_ifd_values(&file, &entry, arena);
    if (!text || !strstr(text, statistics))
        return true;
    pxf_xmp xml;
    if (!pxf_xmp_open(&xml, (pxf_blob){(const uint8_t *)text, strlen(text)}, (pxf_blob){0}, arena))
        return false;
    for (pxf_xml_node *item = NULL; (item = child(xml.root, "Item", item));)
        item->removed =
            strncmp(pxf_xmp_value(child(item, "name", NULL)), statistics, strlen(statistics)) == 0;
    pxf_blob mended = pxf_xmp_write_plain(&xml, "");
    pxf_ifd ifd = {.arena = arena};
    if (mended.size)
        pxf_ifd_add(&ifd, (pxf_tag)entry.tag, PXF_IFD_ASCII, mended.size + 1,
                    pxf_arena_string(arena, (const char *)mended.data, mended.size));
    part->data = pxf_ifd_blob(&ifd);
    return true;
}
