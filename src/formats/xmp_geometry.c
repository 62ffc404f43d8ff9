/* The properties of XMP that hold sizes of the picture, and positions in it. */
#include "formats/xmp.h"

#include <math.h>
#include <string.h>

static void set_field(pxf_xmp *xmp, const pxf_xml_node *scope, const char *key, double value)
{
    pxf_xmp_set(xmp, pxf_xmp_field(scope, key), "%.9g", value);
}

static double get_field(const pxf_xml_node *scope, const char *key)
{
    return pxf_xmp_number(pxf_xmp_field(scope, key));
}

static void swap_fields(pxf_xmp *xmp, const char *first, const char *second)
{
    pxf_xml_node *a = pxf_xmp_field(xmp->root, first), *b = pxf_xmp_field(xmp->root, second);
    const char *kept = pxf_xmp_value(a);
    if (!a || !b)
        return;
    pxf_xmp_set(xmp, a, "%s", pxf_xmp_value(b));
    pxf_xmp_set(xmp, b, "%s", kept);
}

static void revise_resolutions(pxf_xmp *xmp, const pxf_revision *revision)
{
    static const char *const keys[] = {"exif:FocalPlaneXResolution", "exif:FocalPlaneYResolution"};
    double scales[2];
    if (revision->change->kinds & PXF_CHANGE_AXES) {
        swap_fields(xmp, "tiff:XResolution", "tiff:YResolution");
        swap_fields(xmp, keys[0], keys[1]);
    }
    if (!pxf_change_scales(revision->change, scales)) {
        if (pxf_xmp_remove_all(xmp, "exif:FocalPlane*"))
            pxf_revision_strike(revision, "the focal-plane resolution");
        return;
    }
    for (int axis = 0; axis < 2; axis++) {
        pxf_xml_node *node = pxf_xmp_field(xmp->root, keys[axis]);
        if (fabs(scales[axis] - 1) > 1e-9 && pxf_xmp_number(node) > 0)
            pxf_xmp_set(xmp, node, "%.0f/1000", pxf_xmp_number(node) * scales[axis] * 1000);
    }
}

/* For an area in fractions of the picture's size. */
static bool move_fractions(const pxf_change *change, pxf_area *area)
{
    for (int axis = 0; axis < 2; axis++) {
        area->centre[axis] *= change->from[axis];
        area->size[axis] *= change->from[axis];
    }
    bool inside = pxf_change_move_area(change, area);
    for (int axis = 0; axis < 2; axis++) {
        area->centre[axis] /= change->to[axis];
        area->size[axis] /= change->to[axis];
    }
    return inside;
}

/* The Metadata Working Group's: a point, a rectangle, or a circle whose diameter is a fraction of
 * the shorter side. */
static bool move_mwg_region(pxf_xmp *xmp, const pxf_xml_node *region, const pxf_change *change)
{
    const pxf_xml_node *fields = pxf_xmp_field(region, "mwg-rs:Area");
    double diameter = get_field(fields, "stArea:d") * PXF_MIN(change->from[0], change->from[1]);
    pxf_area area = {{get_field(fields, "stArea:x"), get_field(fields, "stArea:y")},
                     {fmax(fmax(get_field(fields, "stArea:w"), diameter / change->from[0]), 0),
                      fmax(fmax(get_field(fields, "stArea:h"), diameter / change->from[1]), 0)}};
    if (!move_fractions(change, &area))
        return false;
    set_field(xmp, fields, "stArea:x", area.centre[0]);
    set_field(xmp, fields, "stArea:y", area.centre[1]);
    set_field(xmp, fields, "stArea:w", area.size[0]);
    set_field(xmp, fields, "stArea:h", area.size[1]);
    set_field(xmp, fields, "stArea:d",
              fmin(area.size[0] * change->to[0], area.size[1] * change->to[1]) /
                  PXF_MIN(change->to[0], change->to[1]));
    return true;
}

/* Microsoft's: "left, top, width, height". One without a rectangle only names a person. */
static bool move_people_region(pxf_xmp *xmp, const pxf_xml_node *region, const pxf_change *change)
{
    pxf_xml_node *rectangle = pxf_xmp_field(region, "MPReg:Rectangle");
    const char *text = pxf_xmp_value(rectangle);
    double v[4];
    for (int i = 0; i < 4; i++)
        v[i] = pxf_number_parse(text + strspn(text, ", "), &text);
    pxf_area area = {{v[0] + v[2] / 2, v[1] + v[3] / 2}, {v[2], v[3]}};
    if (!move_fractions(change, &area))
        return !rectangle;
    pxf_xmp_set(xmp, rectangle, "%.6f, %.6f, %.6f, %.6f", area.centre[0] - area.size[0] / 2,
                area.centre[1] - area.size[1] / 2, area.size[0], area.size[1]);
    return true;
}

typedef bool region_mover(pxf_xmp *xmp, const pxf_xml_node *region, const pxf_change *change);

static void move_regions(pxf_xmp *xmp, const char *key, const char *list_key, region_mover *move,
                         const pxf_revision *revision)
{
    pxf_xml_node *regions = pxf_xmp_field(xmp->root, key);
    const pxf_xml_node *list = pxf_xmp_field(regions, list_key);
    const pxf_xml_node *size = pxf_xmp_field(regions, "mwg-rs:AppliedToDimensions");
    bool lost = false;
    set_field(xmp, size, "stDim:w", revision->shape->width);
    set_field(xmp, size, "stDim:h", revision->shape->height);
    for (pxf_xml_node *item = NULL; (item = pxf_xmp_item(list, item));)
        if (!move(xmp, item, revision->change)) {
            pxf_xmp_remove(xmp, item);
            lost = true;
        }
    if (lost)
        pxf_revision_strike(revision, "regions of the picture");
    if (lost && !pxf_xmp_item(list, NULL))
        pxf_xmp_remove(xmp, regions);
}

/* A photo sphere says which part of the whole sphere it covers, which is still so after a crop or
 * a resize. Without those sizes it is the whole sphere. */
static bool move_panorama(pxf_xmp *xmp, const pxf_change *change)
{
    static const struct {
        const char *full, *size, *start;
    } keys[] = {{"GPano:FullPanoWidthPixels", "GPano:CroppedAreaImageWidthPixels",
                 "GPano:CroppedAreaLeftPixels"},
                {"GPano:FullPanoHeightPixels", "GPano:CroppedAreaImageHeightPixels",
                 "GPano:CroppedAreaTopPixels"}};
    const pxf_homography map = change->matrix;
    bool whole = !(change->upright_kinds & PXF_CHANGE_FRAMING);
    if (!whole && (!change->mapped || map.at[0][1] != 0 || map.at[1][0] != 0 || map.at[2][0] != 0 ||
                   map.at[2][1] != 0))
        return false;
    for (int axis = 0; axis < 2; axis++) {
        /* The source's length and its start, in pixels of the result. */
        double length = whole ? change->to[axis] : map.at[axis][axis] * change->from[axis];
        double start = whole ? 0 : map.at[axis][2];
        double scale = length / get_field(xmp->root, keys[axis].size);
        double full = round(get_field(xmp->root, keys[axis].full) * scale);
        double first = round(get_field(xmp->root, keys[axis].start) * scale - start);
        if (whole && !isfinite(full))
            continue;
        if (!isfinite(full + first) || start > 0.01 || start + length < change->to[axis] - 0.01)
            return false;
        set_field(xmp, xmp->root, keys[axis].full, full);
        set_field(xmp, xmp->root, keys[axis].size, change->to[axis]);
        if (isfinite(first))
            set_field(xmp, xmp->root, keys[axis].start, first);
    }
    pxf_xmp_remove_all(xmp, "GPano:LargestValidInteriorRect*");
    return true;
}

void pxf_xmp_revise_geometry(pxf_xmp *xmp, const pxf_revision *revision)
{
    const pxf_change *change = revision->change;
    set_field(xmp, xmp->root, "tiff:Orientation", 1);
    set_field(xmp, xmp->root, "tiff:ImageWidth", revision->shape->width);
    set_field(xmp, xmp->root, "tiff:ImageLength", revision->shape->height);
    set_field(xmp, xmp->root, "exif:PixelXDimension", revision->shape->width);
    set_field(xmp, xmp->root, "exif:PixelYDimension", revision->shape->height);
    if (change->kinds & PXF_CHANGE_GEOMETRY) {
        revise_resolutions(xmp, revision);
        move_regions(xmp, "mwg-rs:Regions", "mwg-rs:RegionList", move_mwg_region, revision);
        move_regions(xmp, "MP:RegionInfo", "MPRI:Regions", move_people_region, revision);
    }
    if (change->upright_kinds & PXF_CHANGE_GEOMETRY && !move_panorama(xmp, change) &&
        pxf_xmp_remove_all(xmp, "GPano:*"))
        pxf_revision_strike(revision, "the panorama's projection");
}
