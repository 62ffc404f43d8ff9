/* Colour tables. */
#include "filters/cube.h"
#include "fuzz.h"

#include <math.h>

static void check_table(const pxf_cube_table *table)
{
    for (int c = 0; c < 3 && table->size > 0; c++)
        for (int32_t i = 0; i < table->count; i++)
            fuzz_require(isfinite(table->channel[c][i]) && table->low[c] < table->high[c]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    pxf_arena arena = {0};
    pxf_cube cube;
    pxf_error error = {0};
    if (fuzz_succeeded(pxf_cube_parse((const char *)data, size, "input", &arena, &cube, &error),
                       &error)) {
        check_table(&cube.curves);
        check_table(&cube.lattice);
    }
    pxf_arena_free(&arena);
    return 0;
}
