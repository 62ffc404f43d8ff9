/* A box goes through the moves as a polygon, which each move's frame cuts. So what a crop has taken
 * stays lost when a border is added, and a turned box is bounded only once. A lens curves the
 * polygon's sides, so it gets more corners there. */
#include "engine/locate.h"

#include "cpu/cpu.h"
#include "engine/unbend.h"

#include <math.h>
#include <string.h>

/* In pixels. What is nearer than this to an edge lies on it, but for rounding. */
static const double ON_EDGE = 1e-7;

/* The corners that a polygon gets for a bend. */
enum { CURVE_CORNERS = 256 };

typedef struct ray {
    double at[3]; /* x and y, each times the third */
} ray;

typedef struct journey {
    const pxf_move *moves;
    pxf_homography *forward; /* of each move */
    int32_t count;
    int32_t source_size[2];
    ray *corners, *spare; /* each has room for a polygon */
    int32_t room;
} journey;

static ray send(const pxf_homography *map, ray from)
{
    ray to = {0};
    for (int i = 0; i < 3; i++)
        for (int k = 0; k < 3; k++)
            to.at[i] += map->at[i][k] * from.at[k];
    return to;
}

/* False if a bend shows it nowhere. It then lies at the fold, beyond which nothing is shown. */
static bool follow(const journey *j, int32_t move, ray *place)
{
    *place = send(&j->forward[move], *place);
    if (!j->moves[move].bend)
        return true;
    double flat[2] = {place->at[0] / place->at[2], place->at[1] / place->at[2]};
    const bool is_shown = pxf_unbend(&j->moves[move], flat);
    *place = (ray){{flat[0], flat[1], 1}};
    return is_shown;
}

static double side_length(ray one, ray next)
{
    return hypot(next.at[0] / next.at[2] - one.at[0] / one.at[2],
                 next.at[1] / next.at[2] - one.at[1] / one.at[2]);
}

/* Shares CURVE_CORNERS more among the sides, by their lengths. Returns the new count. */
static int32_t subdivide(journey *j, int32_t count)
{
    ray *from = j->corners, *to = j->spare;
    double around = ON_EDGE;
    for (int32_t i = 0; i < count; i++)
        around += side_length(from[i], from[(i + 1) % count]);
    int32_t made = 0;
    for (int32_t i = 0; i < count; i++) {
        const ray one = from[i], next = from[(i + 1) % count];
        const double parts = 1 + floor(CURVE_CORNERS * side_length(one, next) / around);
        for (int32_t part = 0; part < parts && made < j->room; part++, made++)
            for (int k = 0; k < 3; k++)
                to[made].at[k] = one.at[k] + (next.at[k] - one.at[k]) * (part / parts);
    }
    j->corners = to;
    j->spare = from;
    return made;
}

/* Above 0 inside the frame's edge: the left, top, right or bottom one. A ray that is inside all
 * four also lies in front of a perspective's horizon. */
static double depth_inside(ray corner, int edge, const int32_t size[2])
{
    const double along = corner.at[edge % 2];
    return edge < 2 ? along : size[edge % 2] * corner.at[2] - along;
}

/* Sutherland and Hodgman's method. Returns how many corners are left. */
static int32_t cut(journey *j, int32_t count, const int32_t size[2])
{
    for (int edge = 0; edge < 4; edge++) {
        ray *from = j->corners, *to = j->spare;
        int32_t made = 0;
        for (int32_t i = 0; i < count && made + 2 <= j->room; i++) {
            const ray one = from[i], next = from[(i + 1) % count];
            const double a = depth_inside(one, edge, size), b = depth_inside(next, edge, size);
            if (a >= 0)
                to[made++] = one;
            if (!(a > 0 && b < 0) && !(a < 0 && b > 0))
                continue;
            for (int k = 0; k < 3; k++)
                to[made].at[k] = one.at[k] + (next.at[k] - one.at[k]) * (a / (a - b));
            /* Exactly, so that a cropped box has whole numbers. */
            to[made].at[edge % 2] = edge < 2 ? 0 : size[edge % 2] * to[made].at[2];
            made++;
        }
        j->corners = to;
        j->spare = from;
        count = made;
    }
    return count;
}

static double within(double place, double side)
{
    return place > side - ON_EDGE ? side : place > ON_EDGE ? place : 0;
}

static pxf_box bounds_of(const ray *corners, int32_t count, const pxf_geometry *frame)
{
    pxf_box box = {INFINITY, INFINITY, 0, 0};
    for (int32_t i = 0; i < count; i++) {
        const double x = within(corners[i].at[0] / corners[i].at[2], frame->width);
        const double y = within(corners[i].at[1] / corners[i].at[2], frame->height);
        box = (pxf_box){fmin(box.x0, x), fmin(box.y0, y), fmax(box.x1, x), fmax(box.y1, y)};
    }
    return box;
}

static bool has_area(pxf_box box)
{
    return box.x1 - box.x0 > ON_EDGE && box.y1 - box.y0 > ON_EDGE;
}

static bool move_box(journey *j, const pxf_geometry *frame, pxf_box *box)
{
    ray given[4] = {{{box->x0, box->y0, 1}},
                    {{box->x1, box->y0, 1}},
                    {{box->x1, box->y1, 1}},
                    {{box->x0, box->y1, 1}}};
    memcpy(j->corners, given, sizeof given);
    int32_t count = has_area(*box) ? cut(j, 4, j->source_size) : 0;
    for (int32_t m = 0; m < j->count && count >= 3; m++) {
        if (j->moves[m].bend)
            count = subdivide(j, count);
        for (int32_t i = 0; i < count; i++)
            follow(j, m, &j->corners[i]);
        count = cut(j, count, j->moves[m].size);
    }
    *box = bounds_of(j->corners, count, frame);
    if (count >= 3 && has_area(*box))
        return true;
    for (int i = 0; i < 4; i++)
        for (int32_t m = 0; m < j->count; m++)
            follow(j, m, &given[i]);
    *box = bounds_of(given, 4, frame);
    if (has_area(*box))
        *box = (pxf_box){box->x0, box->y0, box->x0, box->y0};
    return false;
}

static bool is_inside(ray point, const int32_t size[2])
{
    bool inside = point.at[2] > 0;
    for (int edge = 0; edge < 4; edge++)
        inside &= depth_inside(point, edge, size) >= -ON_EDGE * point.at[2];
    return inside;
}

static bool move_point(const journey *j, pxf_point *point)
{
    ray place = {{point->x, point->y, 1}};
    bool kept = is_inside(place, j->source_size);
    for (int32_t m = 0; m < j->count; m++) {
        kept &= follow(j, m, &place);
        kept &= is_inside(place, j->moves[m].size);
    }
    *point = (pxf_point){place.at[0] / place.at[2], place.at[1] / place.at[2]};
    return kept;
}

static pxf_status check_annotations(const pxf_geometry *geometry, pxf_error *error)
{
    if ((geometry->box_count && !geometry->boxes) || (geometry->point_count && !geometry->points))
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "its boxes or points have a count, but are NULL");
    for (size_t i = 0; i < geometry->box_count; i++) {
        const pxf_box box = geometry->boxes[i];
        if (!(box.x0 <= box.x1 && box.y0 <= box.y1 && isfinite(box.x1 - box.x0 + box.y1 - box.y0)))
            return pxf_fail(error, PXF_ERROR_ARGUMENT,
                            "box %zu is %g, %g, %g, %g, but a box is its left, top, right and "
                            "bottom edges: add x and y to a width and a height",
                            i, box.x0, box.y0, box.x1, box.y1);
    }
    return PXF_OK;
}

static pxf_status plot(journey *j, pxf_graph *graph, const pxf_picture *picture,
                       pxf_homography *whole, pxf_error *error)
{
    pxf_arena *arena = pxf_graph_arena(graph);
    j->count = pxf_graph_moves(graph, picture, &j->moves);
    /* An edge adds one corner at most to a convex polygon. */
    j->room = 4 * (j->count + 3);
    for (int32_t m = 0; m < j->count; m++)
        j->room += j->moves[m].bend ? 2 * CURVE_CORNERS : 0;
    j->forward = pxf_arena_alloc(arena, (size_t)j->count + 1, sizeof *j->forward);
    j->corners = pxf_arena_alloc(arena, 2 * (size_t)j->room, sizeof *j->corners);
    if (pxf_graph_failed(graph))
        return pxf_fail_memory(error, "the geometry");
    j->spare = j->corners + j->room;
    *whole = PXF_HOMOGRAPHY_IDENTITY;
    for (int32_t m = 0; m < j->count; m++) {
        if (!pxf_homography_invert(&j->moves[m].to_input, &j->forward[m]))
            return pxf_fail(error, PXF_ERROR_CHAIN, "the chain flattens the image to a line");
        *whole = pxf_homography_product(&j->forward[m], whole);
        for (int i = 0; j->moves[m].bend && i < 9; i++)
            whole->at[i / 3][i % 3] = NAN;
    }
    return PXF_OK;
}

pxf_status pxf_chain_locate_item(pxf_chain *chain, const pxf_image *input, pxf_graph **graph,
                                 pxf_geometry *geometry, pxf_error *error)
{
    PXF_TRY(check_annotations(geometry, error));
    if (*graph)
        pxf_graph_reset(*graph, &pxf_cpu_policy);
    else if (!(*graph = pxf_graph_create(&pxf_cpu_policy)))
        return pxf_fail_memory(error, "the geometry");
    const pxf_image shape = {.width = input->width, .height = input->height, .layout = PXF_GRAY};
    pxf_picture picture = pxf_graph_load(*graph, pxf_graph_source(*graph, 0, &shape));
    PXF_TRY(
        pxf_recipe_lower_geometry(chain->recipe, chain->wanted, *graph, &shape, &picture, error));
    if (pxf_graph_failed(*graph))
        return pxf_fail_memory(error, "the geometry");
    journey j = {.source_size = {input->width, input->height}};
    pxf_homography whole;
    PXF_TRY(plot(&j, *graph, &picture, &whole, error));
    memcpy(geometry->matrix, whole.at, sizeof geometry->matrix);
    geometry->source_width = input->width;
    geometry->source_height = input->height;
    geometry->width = picture.width;
    geometry->height = picture.height;
    for (size_t i = 0; i < geometry->box_count; i++) {
        const bool kept = move_box(&j, geometry, &geometry->boxes[i]);
        if (geometry->boxes_kept)
            geometry->boxes_kept[i] = kept;
    }
    for (size_t i = 0; i < geometry->point_count; i++) {
        const bool kept = move_point(&j, &geometry->points[i]);
        if (geometry->points_kept)
            geometry->points_kept[i] = kept;
    }
    return PXF_OK;
}

pxf_status pxf_chain_keep_geometry(pxf_chain *chain, const double fill[4], pxf_error *error)
{
    if (!chain)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the chain is NULL");
    pxf_chain_revise(chain);
    pxf_chain_reset(chain);
    pxf_recipe_keep_geometry(chain->recipe, fill ? fill : (const double[PXF_MAX_CHANNELS]){0});
    return PXF_OK;
}
