#include "model/curve.h"

#include <math.h>
#include <string.h>

enum { MOST_POINTS = 64 };

/* Of the numbers that are written, and so the least distance between two points. */
static const double GRAIN = 0.001;

bool view_curve_read(const char *value, view_table *curve)
{
    if (!view_values_read_table(value ? value : "[[0, 0], [1, 1]]", curve) || curve->columns != 2 ||
        curve->rows < 2)
        return false;
    for (int32_t i = 0; i < 2 * curve->rows; i++)
        if (curve->numbers[i] < 0 || curve->numbers[i] > 1)
            return false;
    return true;
}

static double *point_at(view_table *curve, int32_t index)
{
    return curve->numbers + 2 * (ptrdiff_t)index;
}

static double snap(double number)
{
    return round(CLAMP(number, 0, 1) / GRAIN) * GRAIN;
}

int32_t view_curve_insert(view_table *curve, double x, double y)
{
    int32_t index = 0;
    x = snap(x);
    while (index < curve->rows && point_at(curve, index)[0] < x - GRAIN / 2)
        index++;
    double *point = point_at(curve, index);
    if (curve->rows == MOST_POINTS || (index < curve->rows && point[0] < x + GRAIN / 2))
        return -1;
    memmove(point + 2, point, 2 * sizeof *point * (size_t)(curve->rows++ - index));
    point[0] = x;
    point[1] = snap(y);
    return index;
}

void view_curve_move(view_table *curve, int32_t index, double x, double y)
{
    double *point = point_at(curve, index);
    const double least = index > 0 ? point[-2] + GRAIN : 0;
    const double most = index + 1 < curve->rows ? point[2] - GRAIN : 1;
    if (least <= most)
        point[0] = snap(CLAMP(x, least, most));
    point[1] = snap(y);
}

void view_curve_remove(view_table *curve, int32_t index)
{
    double *point = point_at(curve, index);
    if (curve->rows > 2)
        memmove(point, point + 2, 2 * sizeof *point * (size_t)(--curve->rows - index));
}

bool view_curve_trace(const view_table *curve, const char *method,
                      float samples[VIEW_CURVE_SAMPLES])
{
    const int32_t count = VIEW_CURVE_SAMPLES;
    float ramp[VIEW_CURVE_SAMPLES];
    for (int32_t i = 0; i < count; i++)
        ramp[i] = (float)i / (float)(count - 1);
    const pxf_image input = {
        .data = ramp, .width = count, .height = 1, .type = PXF_F32, .layout = PXF_GRAY};
    pxf_image output = input;
    output.data = samples;
    g_autofree char *points = view_values_write_table(curve, -1, NULL);
    g_autofree char *text = g_strdup_printf("curves(%s, method=%s)", points, method);
    const pxf_device_options options = {.size = sizeof options, .threads = 1};
    pxf_device *device = NULL;
    pxf_chain *chain = NULL;
    const bool traced = pxf_device_open("cpu", &options, &device, NULL) == PXF_OK &&
                        pxf_chain_create(device, text, NULL, &chain, NULL) == PXF_OK &&
                        pxf_chain_run(chain, &input, &output, NULL) == PXF_OK;
    pxf_chain_destroy(chain);
    pxf_device_close(device);
    return traced;
}
