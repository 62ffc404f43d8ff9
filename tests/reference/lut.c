/* Look-up tables in .cube files. */
#include "reference/step.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct cube {
    int dimensions, size, count;
    double low[3], high[3];
    double (*entries)[3];
    double steepest; /* the greatest change from an entry to the next along an axis */
} cube;

static int read_three(const char *text, double numbers[3])
{
    for (int i = 0; i < 3; i++) {
        char *end;
        double number = strtod(text, &end);
        if (end == text)
            return i;
        numbers[i] = number;
        text = end;
    }
    return 3;
}

static void read_line(cube *table, const char *line)
{
    double numbers[3] = {0};
    bool flat = ref_take(&line, "LUT_1D_SIZE");
    if (flat || ref_take(&line, "LUT_3D_SIZE")) {
        test_require(!table->entries);
        table->dimensions = flat ? 1 : 3;
        table->size = (int)strtol(line, NULL, 10);
        table->entries =
            calloc((size_t)pow(table->size, table->dimensions), sizeof *table->entries);
    } else if (ref_take(&line, "DOMAIN_MIN")) {
        read_three(line, table->low);
    } else if (ref_take(&line, "DOMAIN_MAX")) {
        read_three(line, table->high);
    } else if (read_three(line, numbers) == 3) {
        test_require(table->entries && table->count < pow(table->size, table->dimensions));
        memcpy(table->entries[table->count++], numbers, sizeof numbers);
    }
}

static cube cube_read(const char *path)
{
    FILE *file = fopen(path, "r");
    test_require(file);
    cube table = {.high = {1, 1, 1}};
    for (char line[1024]; fgets(line, sizeof line, file);)
        read_line(&table, line);
    fclose(file);
    test_require(table.entries && table.size > 1 &&
                 table.count == pow(table.size, table.dimensions));
    for (int stride = 1; stride < table.count; stride *= table.size)
        for (int i = 0; i < table.count; i++)
            for (int c = 0; c < 3 && i / stride % table.size > 0; c++)
                table.steepest =
                    fmax(table.steepest, fabs(table.entries[i][c] - table.entries[i - stride][c]));
    return table;
}

/* Walks from the cell's first corner to its last, along the axes in falling order of their
 * fractions: linear for one axis, and tetrahedral for three. */
static ref_real look_up(const cube *table, const ref_real *positions, int channel)
{
    int index = 0, strides[3] = {1, table->size, table->size * table->size};
    double fractions[3] = {-1, -1, -1}, slack = 0, noise = 0;
    for (int axis = 0; axis < table->dimensions; axis++) {
        int cell = (int)fmin(floor(positions[axis].value), table->size - 2);
        index += cell * strides[axis];
        fractions[axis] = positions[axis].value - cell;
        slack += table->steepest * positions[axis].slack;
        noise += table->steepest * positions[axis].noise;
    }
    double value = table->entries[index][channel], magnitude = fabs(value);
    for (int taken = 0; taken < table->dimensions; taken++) {
        int axis = fractions[1] > fractions[0];
        axis = fractions[2] > fractions[axis] ? 2 : axis;
        double from = table->entries[index][channel];
        index += strides[axis];
        value += fractions[axis] * (table->entries[index][channel] - from);
        magnitude += fractions[axis] * (fabs(table->entries[index][channel]) + fabs(from));
        fractions[axis] = -1;
    }
    return ref_rounded(value, slack, noise + REF_ROUNDING * magnitude);
}

void ref_filter_lut(ref_image *image, const ref_step *step)
{
    const char *path = ref_required(step, 0, "file")->text;
    const double strength = ref_number(step, 1, "strength", 1);
    cube table =
        cube_read(*path == '/' ? path : test_format("%s/%s", step->context.directory, path));
    if (table.dimensions == 3)
        ref_convert(image, 3, image->alpha);
    ref_image result = ref_image_create(image->width, image->height, 3, image->alpha);
    REF_EACH_PIXEL (image) {
        ref_real rgba[4], positions[3];
        ref_read_rgba(image, x, y, rgba);
        for (int c = 0; c < 3; c++) {
            ref_real within = ref_scale(ref_sub(rgba[c], ref_constant(table.low[c])),
                                        1 / (table.high[c] - table.low[c]));
            positions[c] = ref_scale(ref_clamp(within), table.size - 1);
        }
        for (int c = 0; c < 3; c++)
            rgba[c] = look_up(&table, table.dimensions == 3 ? positions : positions + c, c);
        ref_write_rgba(&result, x, y, rgba);
        /* Gray stays gray, as Y of the three curves. */
        if (image->colours == 1)
            rgba[0] = ref_luma(&result, x, y);
        for (int c = 0; c < image->colours && strength != 1; c++)
            rgba[c] = ref_mix(ref_pixel(image, x, y)[c], rgba[c], ref_constant(strength));
        ref_write_rgba(image, x, y, rgba);
    }
    ref_image_destroy(&result);
    free(table.entries);
}
