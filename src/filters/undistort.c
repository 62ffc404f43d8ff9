/* Lens correction, by OpenCV's model of a camera. */
#include "filters/sampling.h"

enum { CAMERA, COEFFICIENTS, NEW_CAMERA, COLOR, EDGE, METHOD };
enum { K1, K2, P1, P2, K3, K4, K5, K6, S1, S2, S3, S4, TILT_X, TILT_Y, COEFFICIENT_COUNT };

static const pxf_param params[] = {
    [CAMERA] = PXF_PARAM("camera", LIST, "The 3×3 camera matrix, or [fx, fy, cx, cy], in pixels.",
                         .required = true, .live = true, PXF_WIDE_RANGE, PXF_SLIDER(0, 4096),
                         .unit = PXF_UNIT_LENGTH),
    [COEFFICIENTS] = PXF_PARAM("coefficients", LIST,
                               "k1, k2, p1 and p2; then k3; then k4, k5 and k6; then s1 to s4.",
                               .required = true, .live = true, PXF_WIDE_RANGE, PXF_SLIDER(-1, 1)),
    [NEW_CAMERA] =
        PXF_PARAM("new_camera", LIST, "The result's camera; `camera` if not given.", .live = true,
                  PXF_WIDE_RANGE, PXF_SLIDER(0, 4096), .unit = PXF_UNIT_LENGTH),
    [COLOR] = PXF_FILL_PARAM,
    [EDGE] = PXF_OUTSIDE_PARAM,
    [METHOD] = PXF_METHOD_PARAM,
};

typedef struct pinhole {
    double focal[2], centre[2];
} pinhole;

static pinhole pinhole_of(const pxf_setting *list)
{
    const double *n = list->numbers;
    return list->count == 4 ? (pinhole){{n[0], n[1]}, {n[2], n[3]}}
                            : (pinhole){{n[0], n[4]}, {n[2], n[5]}};
}

static pxf_status check_camera(pxf_step *step, int32_t param, pxf_error *error)
{
    const double least_focal = 1e-6;
    const pxf_setting *list = &step->values[param];
    const double *n = list->numbers;
    const bool is_matrix = pxf_setting_is_table(list, 3, 3) && n[1] == 0 && n[3] == 0 &&
                           n[6] == 0 && n[7] == 0 && n[8] == 1;
    if (!is_matrix && !pxf_setting_is_table(list, 1, 4))
        return pxf_step_fail(step, param, error,
                             "%s must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]] or [fx, fy, cx, cy]",
                             params[param].info.name);
    const pinhole camera = pinhole_of(list);
    if (!(fmin(camera.focal[0], camera.focal[1]) >= least_focal))
        return pxf_step_fail(step, param, error, "the focal lengths must be above 0, not %g and %g",
                             camera.focal[0], camera.focal[1]);
    return PXF_OK;
}

static pxf_status check(pxf_step *step, pxf_error *error)
{
    const pxf_setting *list = &step->values[COEFFICIENTS];
    PXF_TRY(check_camera(step, CAMERA, error));
    if (pxf_step_has(step, NEW_CAMERA))
        PXF_TRY(check_camera(step, NEW_CAMERA, error));
    const int32_t count = list->count;
    if (count != K3 && count != K4 && count != S1 && count != TILT_X && count != COEFFICIENT_COUNT)
        return pxf_step_fail(step, COEFFICIENTS, error,
                             "there must be 4, 5, 8, 12 or 14 coefficients, not %d", count);
    if (count == COEFFICIENT_COUNT && (list->numbers[TILT_X] != 0 || list->numbers[TILT_Y] != 0))
        return pxf_step_fail(step, COEFFICIENTS, error,
                             "a tilted sensor is not supported, so the last two coefficients must "
                             "be 0: give its map to remap");
    return pxf_outside_check(step, EDGE, COLOR, error);
}

/* The sum of terms[i] times t to the power i. */
static pxf_value polynomial(pxf_graph *g, pxf_value t, const double *terms, int32_t count)
{
    pxf_value sum = pxf_graph_uniform(g, terms[count - 1]);
    for (int32_t i = count - 2; i >= 0; i--)
        sum = pxf_mad(g, sum, t, pxf_graph_uniform(g, terms[i]));
    return sum;
}

/* What the lens multiplies both coordinates by, less 1; times `gain`. */
static pxf_value stretch_of(pxf_graph *g, const double *k, int32_t count, const pxf_value ray[2],
                            pxf_value square, double gain)
{
    const double excess[] = {gain * (k[K1] - k[K4]), gain * (k[K2] - k[K5]),
                             gain * (k[K3] - k[K6])};
    pxf_value stretch = pxf_mul(g, square, polynomial(g, square, excess, count > K3 ? 3 : 2));
    if (count > K4)
        stretch =
            pxf_div(g, stretch, polynomial(g, square, (const double[]){1, k[K4], k[K5], k[K6]}, 4));
    stretch = pxf_mad(g, ray[0], pxf_graph_uniform(g, 2 * gain * k[P2]), stretch);
    return pxf_mad(g, ray[1], pxf_graph_uniform(g, 2 * gain * k[P1]), stretch);
}

/* It works out how far each pixel moves, which floats hold far more finely than where it lands. */
static pxf_status lower(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    pxf_graph *g = l->graph;
    const pxf_gather gather = {.sampling = pxf_read_sampling(l, COLOR), .relative = true};
    /* Weighting would take the colour out of clear pixels, and spread a float's infinity. */
    const bool is_exact = l->labels || (!l->picture->alpha && !pxf_type_is_float(l->input->type));
    if (l->idle && !(is_exact && pxf_keeps_idle_step(l)))
        return PXF_OK;
    const pxf_setting *values = l->step->values;
    const int32_t count = values[COEFFICIENTS].count;
    const bool reframes = pxf_step_has(l->step, NEW_CAMERA);
    const pinhole lens = pinhole_of(&values[CAMERA]);
    const pinhole view = reframes && !l->idle ? pinhole_of(&values[NEW_CAMERA]) : lens;
    double k[COEFFICIENT_COUNT] = {0};
    for (int32_t i = 0; i < count && !l->idle; i++)
        k[i] = values[COEFFICIENTS].numbers[i];
    pxf_value ray[2], shift[2];
    for (int32_t axis = 0; axis < 2; axis++)
        ray[axis] = polynomial(
            g, pxf_graph_op0(g, axis ? PXF_OP_Y : PXF_OP_X),
            (const double[]){-view.centre[axis] / view.focal[axis], 1 / view.focal[axis]}, 2);
    const pxf_value square = pxf_mad(g, ray[0], ray[0], pxf_mul(g, ray[1], ray[1]));
    const pxf_value stretch = stretch_of(g, k, count, ray, square, lens.focal[0]);
    for (int32_t axis = 0; axis < 2; axis++) {
        const double focal = lens.focal[axis], *prism = &k[S1 + 2 * axis];
        const double outward[] = {focal * (k[axis ? P1 : P2] + prism[0]), focal * prism[1]};
        const double zoom[] = {focal - view.focal[axis], focal / lens.focal[0]};
        shift[axis] = pxf_mul(g, ray[axis], polynomial(g, stretch, zoom, 2));
        shift[axis] =
            pxf_mad(g, square, polynomial(g, square, outward, count > S1 ? 2 : 1), shift[axis]);
        shift[axis] =
            pxf_add(g, shift[axis], pxf_graph_uniform(g, lens.centre[axis] - view.centre[axis]));
    }
    pxf_picture_gather(l, gather, shift[0], shift[1], *l->picture);
    return PXF_OK;
}

const pxf_filter pxf_filter_undistort = {
    .info = {"undistort", "geometry", "Corrects the distortion of a lens",
             "The camera and the coefficients are those of OpenCV's calibration, with pixel "
             "centres at whole coordinates. Each pixel's place is worked out as it is needed, so "
             "there is no map to store, and is sampled as by `warp`.",
             "undistort([width / 2, width / 2, width / 2, height / 2], [0.3, 0, 0, 0])"},
    PXF_PARAMS(params),
    .check = check,
    .lower = lower,
    .idles = true,
    .moves = true,
};
