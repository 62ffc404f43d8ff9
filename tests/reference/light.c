/* Transfer curves, primaries and tone mapping, as their standards write them. */
#include "reference/light.h"

/* SMPTE ST 2084, with light in cd/m². */
static const double m1 = 0.1593017578125, m2 = 78.84375, c1 = 0.8359375, c2 = 18.8515625,
                    c3 = 18.6875;

static double pq_light(double v)
{
    double p = pow(fmin(fmax(v, 0), 1), 1 / m2);
    return 10000 * pow(fmax(p - c1, 0) / (c2 - c3 * p), 1 / m1);
}

static double pq_sample(double light)
{
    double y = pow(fmin(fmax(light / 10000, 0), 1), m1);
    return pow((c1 + c2 * y) / (1 + c3 * y), m2);
}

/* ITU-R BT.2100, with the scene's light from 0 to 1. */
static const double a = 0.17883277, b = 0.28466892, c = 0.55991073;

static double hlg_scene(double v)
{
    v = fmin(fmax(v, 0), 2);
    return v <= 0.5 ? v * v / 3 : (exp((v - c) / a) + b) / 12;
}

static double hlg_sample(double scene)
{
    return scene <= 1.0 / 12 ? sqrt(3 * fmax(scene, 0)) : a * log(12 * scene - b) + c;
}

static double bt1886_light(double v)
{
    return copysign(pow(fabs(v), 2.4), v);
}

static double bt1886_sample(double light)
{
    return copysign(pow(fabs(light), 1 / 2.4), light);
}

double ref_srgb_light(double v)
{
    return fabs(v) <= 0.04045 ? v / 12.92 : copysign(pow((fabs(v) + 0.055) / 1.055, 2.4), v);
}

double ref_srgb_sample(double v)
{
    return fabs(v) <= 0.0031308 ? v * 12.92 : copysign(1.055 * pow(fabs(v), 1 / 2.4) - 0.055, v);
}

/* For a function that takes this many operations more than a power does. */
static ref_real roughly(ref_real v, int operations)
{
    v.noise += operations * REF_ROUNDING * fabs(v.value);
    return v;
}

static void apply_curve(ref_image *image, double (*curve)(double), bool steep, int operations)
{
    REF_EACH_COLOUR (image, v)
        *v = roughly(ref_monotone(curve, steep ? ref_steep(*v) : *v), operations);
}

static void scale(ref_image *image, double factor)
{
    REF_EACH_COLOUR (image, v)
        *v = ref_scale(*v, factor);
}

/* No colour can be brighter than its share of the luminance allows, so one near black stays so. */
static void apply_system_gamma(ref_image *image, double gamma)
{
    static const double weights[] = {0.2627, 0.6780, 0.0593};
    REF_EACH_PIXEL (image) {
        ref_real *pixel = ref_pixel(image, x, y);
        ref_real luminance = image->colours == 1 ? *pixel : ref_dot(pixel, weights, 0);
        ref_real shown = ref_pow(luminance, ref_constant(gamma));
        for (int i = 0; i < image->colours; i++) {
            ref_real share = luminance.value > 0 ? ref_div(pixel[i], luminance) : ref_anything(0);
            share.slack = fmin(share.slack, 1 / weights[2]);
            share.noise = fmin(share.noise, 1 / weights[2]);
            pixel[i] = roughly(ref_mul(share, shown), 4);
        }
    }
}

enum { SRGB, BT1886, PQ, HLG };

static int transfer_of(const ref_step *step)
{
    return ref_choice(step, 0, "transfer", (const char *[]){"srgb", "bt1886", "pq", "hlg", NULL});
}

void ref_filter_linear(ref_image *image, const ref_step *step)
{
    static double (*const curves[])(double) = {ref_srgb_light, bt1886_light, pq_light, hlg_scene};
    int transfer = transfer_of(step);
    apply_curve(image, curves[transfer], false, transfer == PQ ? 40 : transfer == HLG ? 6 : 0);
    if (transfer == HLG)
        apply_system_gamma(image, 1.2);
    if (transfer >= PQ)
        scale(image, (transfer == HLG ? 1000 : 1) / ref_number(step, 1, "white", 203));
}

void ref_filter_encode(ref_image *image, const ref_step *step)
{
    static double (*const curves[])(double) = {ref_srgb_sample, bt1886_sample, pq_sample,
                                               hlg_sample};
    int transfer = transfer_of(step);
    if (transfer >= PQ)
        scale(image, ref_number(step, 1, "white", 203) / (transfer == HLG ? 1000 : 1));
    if (transfer == HLG) {
        REF_EACH_COLOUR (image, v)
            *v = ref_max(ref_steep(*v), ref_exact(0));
        apply_system_gamma(image, 1 / 1.2);
    }
    apply_curve(image, curves[transfer], transfer != SRGB, transfer == PQ ? 20 : 0);
}

void ref_filter_srgb(ref_image *image, const ref_step *step)
{
    (void)step;
    apply_curve(image, ref_srgb_sample, false, 0);
}

static double reinhard(double v)
{
    v = fmax(v, 0);
    return v / (1 + v);
}

static double aces(double v)
{
    v = fmax(v, 0);
    return v * (2.51 * v + 0.03) / (v * (2.43 * v + 0.59) + 0.14);
}

/* The EETF of Report ITU-R BT.2390, with both blacks at 0. */
static double eetf(double light, double peak, double white)
{
    double top = pq_sample(fmax(peak, white)), most = pq_sample(white) / top;
    double e = fmin(pq_sample(light) / top, 1), knee = 1.5 * most - 0.5;
    if (e <= knee)
        return fmin(light, white);
    double t = (e - knee) / (1 - knee), t2 = t * t, t3 = t2 * t;
    return pq_light(top * ((2 * t3 - 3 * t2 + 1) * knee + (t3 - 2 * t2 + t) * (1 - knee) +
                           (-2 * t3 + 3 * t2) * most));
}

static void map_by_brightest(ref_image *image, double peak, double white)
{
    REF_EACH_PIXEL (image) {
        ref_real *pixel = ref_pixel(image, x, y), most = ref_exact(0);
        for (int i = 0; i < image->colours; i++)
            most = ref_max(most, pixel[i] = ref_max(pixel[i], ref_exact(0)));
        double light = most.value * white;
        double gain = light > 0 ? eetf(light, peak, white) / light : 1;
        /* The curve is never steeper than the gain. */
        for (int i = 0; i < image->colours; i++) {
            double share = most.value > 0 ? pixel[i].value / most.value : 0;
            pixel[i] =
                roughly(ref_rounded(pixel[i].value * gain, pixel[i].slack + share * most.slack,
                                    pixel[i].noise + share * most.noise),
                        60);
        }
    }
}

void ref_filter_tonemap(ref_image *image, const ref_step *step)
{
    int method =
        ref_choice(step, 0, "method", (const char *[]){"reinhard", "aces", "bt2390", NULL});
    if (method == 2)
        map_by_brightest(image, ref_number(step, 1, "peak", 1000),
                         ref_number(step, 2, "white", 203));
    else
        apply_curve(image, method ? aces : reinhard, false, 0);
}

static double determinant(const double *p, const double *q, const double *r)
{
    return p[0] * (q[1] * r[2] - q[2] * r[1]) - p[1] * (q[0] * r[2] - q[2] * r[0]) +
           p[2] * (q[0] * r[1] - q[1] * r[0]);
}

void ref_solve(const ref_matrix *columns, const double wanted[3], double shares[3])
{
    const double(*m)[3] = columns->at;
    for (int i = 0; i < 3; i++)
        shares[i] =
            determinant(i == 0 ? wanted : m[0], i == 1 ? wanted : m[1], i == 2 ? wanted : m[2]) /
            determinant(m[0], m[1], m[2]);
}

ref_matrix ref_primaries(int gamut)
{
    static const double xy[][3][2] = {{{0.64, 0.33}, {0.3, 0.6}, {0.15, 0.06}},
                                      {{0.64, 0.33}, {0.3, 0.6}, {0.15, 0.06}},
                                      {{0.708, 0.292}, {0.17, 0.797}, {0.131, 0.046}},
                                      {{0.68, 0.32}, {0.265, 0.69}, {0.15, 0.06}},
                                      {{0.63, 0.34}, {0.31, 0.595}, {0.155, 0.07}},
                                      {{0.64, 0.33}, {0.29, 0.6}, {0.15, 0.06}}};
    static const double d65[] = {0.3127 / 0.329, 1, 0.3583 / 0.329};
    ref_matrix lights;
    for (int i = 0; i < 3; i++) {
        lights.at[i][0] = xy[gamut][i][0];
        lights.at[i][1] = xy[gamut][i][1];
        lights.at[i][2] = 1 - xy[gamut][i][0] - xy[gamut][i][1];
    }
    double shares[3];
    ref_solve(&lights, d65, shares);
    for (int i = 0; i < 9; i++)
        lights.at[i / 3][i % 3] *= shares[i / 3];
    return lights;
}

void ref_filter_gamut(ref_image *image, const ref_step *step)
{
    static const char *const names[] = {"bt709",     "srgb",      "bt2020", "p3",
                                        "bt601_525", "bt601_625", NULL};
    ref_matrix from = ref_primaries(ref_choice(step, 0, "from", names));
    ref_matrix to = ref_primaries(ref_choice(step, 1, "to", names)), rows;
    for (int i = 0; i < 3; i++) {
        double shares[3];
        ref_solve(&to, from.at[i], shares);
        for (int k = 0; k < 3; k++)
            rows.at[k][i] = shares[k];
    }
    REF_EACH_PIXEL (image)
        if (image->colours == 3)
            ref_transform(ref_pixel(image, x, y), &rows);
}
