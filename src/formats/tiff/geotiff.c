/* Georeferencing, which follows the pixels wherever a chain moves them. */
#include "formats/tiff/tiff.h"

#include <math.h>
#include <string.h>

enum {
    TAG_SCALE = 33550,
    TAG_TIE_POINTS = 33922,
    TAG_TRANSFORMATION = 34264,
    TAG_KEYS = 34735,
    TAG_KEY_NUMBERS = 34736,
    TAG_KEY_TEXT = 34737,
    TAG_GDAL_METADATA = 42112,
    TAG_RPC = 50844,
};

enum { KEY_RASTER_TYPE = 1025, PIXEL_IS_POINT = 2 };

/* A tie point is a column, row and height, and then the model's x, y and z. */
enum { TIE_VALUES = 6, MATRIX_VALUES = 16 };

/* Where the rational polynomials have their values; rows come before columns. */
enum { RPC_OFFSETS = 2, RPC_SCALES = 7, RPC_POLYNOMIALS = 12, RPC_TERMS = 20, RPC_VALUES = 92 };

static const uint16_t GEOREFERENCING[] = {
    TAG_SCALE, TAG_TIE_POINTS, TAG_TRANSFORMATION, TAG_KEYS, TAG_KEY_NUMBERS, TAG_KEY_TEXT, 0};

bool pxf_geotiff_has_tag(uint16_t tag)
{
    for (const uint16_t *known = GEOREFERENCING; *known; known++)
        if (tag == *known)
            return true;
    return tag == TAG_GDAL_METADATA || tag == PXF_TAG_GDAL_NODATA || tag == TAG_RPC;
}

typedef struct doubles {
    double *at;
    size_t count;
} doubles;

/* None unless there are at least `least`. */
static doubles read_doubles(const pxf_ifd_file *file, uint16_t tag, size_t least, pxf_arena *arena)
{
    pxf_ifd_entry entry;
    if (!pxf_ifd_find(file, file->first, (pxf_tag)tag, &entry) || entry.type != PXF_IFD_DOUBLE ||
        entry.count < least)
        return (doubles){0};
    double *values = pxf_ifd_values(file, &entry, arena);
    return (doubles){values, values ? entry.count : 0};
}

static void add_doubles(pxf_ifd *ifd, uint16_t tag, const double *values, size_t count)
{
    pxf_ifd_add(ifd, (pxf_tag)tag, PXF_IFD_DOUBLE, count,
                pxf_arena_copy(ifd->arena, values, count, sizeof *values));
}

static bool counts_from_centres(const pxf_ifd_file *file)
{
    pxf_ifd_entry keys;
    if (!pxf_ifd_find(file, file->first, (pxf_tag)TAG_KEYS, &keys))
        return false;
    /* After a header of four, each key is its number, where its value is, a count and the value. */
    for (uint32_t i = 4; i < keys.count; i += 4)
        if (pxf_ifd_integer_at(file, &keys, i) == KEY_RASTER_TYPE)
            return pxf_ifd_integer_at(file, &keys, i + 3) == PIXEL_IS_POINT;
    return false;
}

/* The change's map, for coordinates in which the first pixel's centre is 0, 0. */
static pxf_homography between_centres(const pxf_change *change)
{
    pxf_homography map = pxf_homography_product(&change->matrix, &PXF_HOMOGRAPHY(1, 0.5, 1, 0.5));
    return pxf_homography_product(&PXF_HOMOGRAPHY(1, -0.5, 1, -0.5), &map);
}

static bool is_affine(const pxf_homography *map)
{
    return map->at[2][0] == 0 && map->at[2][1] == 0;
}

static void move_tie_points(const pxf_homography *map, doubles ties)
{
    for (double *tie = ties.at; tie + TIE_VALUES <= ties.at + ties.count; tie += TIE_VALUES) {
        double moved[3];
        for (int i = 0; i < 3; i++)
            moved[i] = map->at[i][0] * tie[0] + map->at[i][1] * tie[1] + map->at[i][2];
        tie[0] = moved[0] / moved[2];
        tie[1] = moved[1] / moved[2];
    }
}

/* `model` takes a column, row, height and 1 to the model's space. */
static bool move_model(const pxf_homography *map, double model[4][4])
{
    pxf_homography back;
    if (!is_affine(map) || !pxf_homography_invert(map, &back))
        return false;
    for (int i = 0; i < 3; i++) {
        double moved[3];
        for (int k = 0; k < 3; k++)
            moved[k] = (model[i][0] * back.at[0][k] + model[i][1] * back.at[1][k]) / back.at[2][2];
        model[i][0] = moved[0];
        model[i][1] = moved[1];
        model[i][3] += moved[2];
    }
    return true;
}

/* A scale and one tie point are what most programs read, but hold only a grid with north up. */
static void add_model(pxf_ifd *ifd, double model[4][4])
{
    bool north_up = model[0][0] > 0 && model[1][1] < 0;
    for (int i = 0; i < 3; i++)
        for (int k = 0; k < 3; k++)
            north_up &= i == k || model[i][k] == 0;
    if (!north_up) {
        add_doubles(ifd, TAG_TRANSFORMATION, &model[0][0], MATRIX_VALUES);
        return;
    }
    add_doubles(ifd, TAG_SCALE, (double[]){model[0][0], -model[1][1], model[2][2]}, 3);
    add_doubles(ifd, TAG_TIE_POINTS, (double[]){0, 0, 0, model[0][3], model[1][3], model[2][3]},
                TIE_VALUES);
}

static bool update_georeferencing(pxf_part *part, const pxf_change *change, pxf_arena *arena)
{
    pxf_ifd_file file = {.blob = part->data};
    if (!change->mapped || !pxf_ifd_open(&file))
        return false;
    pxf_homography map = counts_from_centres(&file) ? between_centres(change) : change->matrix;
    doubles scale = read_doubles(&file, TAG_SCALE, 2, arena);
    doubles ties = read_doubles(&file, TAG_TIE_POINTS, TIE_VALUES, arena);
    doubles matrix = read_doubles(&file, TAG_TRANSFORMATION, MATRIX_VALUES, arena);
    double model[4][4] = {[3][3] = 1};
    bool tied = scale.count && ties.count;
    for (size_t i = 0; tied && i < 3; i++) {
        model[i][i] = i < scale.count ? scale.at[i] * (i == 1 ? -1 : 1) : 0;
        model[i][3] = ties.at[3 + i] - ties.at[i] * model[i][i];
    }
    if (!tied && matrix.count)
        memcpy(model, matrix.at, sizeof model);
    pxf_ifd ifd = {.arena = arena};
    pxf_ifd_add_all(&ifd, part->data);
    pxf_ifd_remove(&ifd, (pxf_tag)TAG_SCALE);
    pxf_ifd_remove(&ifd, (pxf_tag)TAG_TIE_POINTS);
    pxf_ifd_remove(&ifd, (pxf_tag)TAG_TRANSFORMATION);
    if (tied || matrix.count) {
        if (!move_model(&map, model))
            return false;
        add_model(&ifd, model);
    } else if (ties.count) {
        move_tie_points(&map, ties);
        add_doubles(&ifd, TAG_TIE_POINTS, ties.at, ties.count);
    } else {
        return false;
    }
    part->data = pxf_ifd_blob(&ifd);
    return true;
}

/* A row or column is offset + scale * numerator / denominator, which holds scaling, flips and
 * quarter turns. */
static bool update_polynomials(pxf_part *part, const pxf_change *change, pxf_arena *arena)
{
    pxf_ifd_file file = {.blob = part->data};
    pxf_homography map = between_centres(change);
    if (!change->mapped || !is_affine(&map) || !pxf_ifd_open(&file))
        return false;
    doubles old = read_doubles(&file, TAG_RPC, RPC_VALUES, arena);
    if (old.count != RPC_VALUES)
        return false;
    double values[RPC_VALUES];
    memcpy(values, old.at, sizeof values);
    for (int axis = 0; axis < 2; axis++) {
        const double *along = map.at[axis];
        if (along[0] != 0 && along[1] != 0)
            return false;
        size_t to = axis == 0, from = along[0] != 0;
        double factor = (along[0] + along[1]) / map.at[2][2];
        values[RPC_OFFSETS + to] = factor * old.at[RPC_OFFSETS + from] + along[2] / map.at[2][2];
        values[RPC_SCALES + to] = fabs(factor) * old.at[RPC_SCALES + from];
        for (size_t i = 0; i < (size_t)2 * RPC_TERMS; i++)
            values[RPC_POLYNOMIALS + to * 2 * RPC_TERMS + i] =
                old.at[RPC_POLYNOMIALS + from * 2 * RPC_TERMS + i] *
                (i < RPC_TERMS && factor < 0 ? -1 : 1);
    }
    pxf_ifd ifd = {.arena = arena};
    add_doubles(&ifd, TAG_RPC, values, RPC_VALUES);
    part->data = pxf_ifd_blob(&ifd);
    return true;
}

static void list(const pxf_tiff_page *page, const uint16_t *tags, pxf_part part, const char *name)
{
    pxf_ifd_entry entry;
    const uint16_t *tag = tags;
    while (*tag && !pxf_ifd_find(&page->file, page->directory, (pxf_tag)*tag, &entry))
        tag++;
    if (!*tag)
        return;
    part.kind = PXF_PART_TAG;
    part.data = pxf_tiff_gather(page, tags);
    part.home = part.data.size ? PXF_TIFF_HOME : NULL;
    PXF_READER_LIST(page->reader, part, "%s", name);
}

void pxf_geotiff_list(const pxf_tiff_page *page)
{
    pxf_part place = {.false_by = PXF_CHANGE_GEOMETRY, .code = PXF_TIFF_PLACE};
    place.update = update_georeferencing;
    list(page, GEOREFERENCING, place, "the georeferencing");
    place.update = update_polynomials;
    list(page, (uint16_t[]){TAG_RPC, 0}, place, "the sensor model (RPC)");
    list(page, (uint16_t[]){PXF_TAG_GDAL_NODATA, 0},
         (pxf_part){.false_by = PXF_CHANGE_VALUES | PXF_CHANGE_TYPE}, "the nodata value");
    list(
        page, (uint16_t[]){TAG_GDAL_METADATA, 0},
        (pxf_part){.false_by = PXF_CHANGE_PIXELS | PXF_CHANGE_TYPE, .update = pxf_tiff_update_gdal},
        "GDAL's metadata");
}
