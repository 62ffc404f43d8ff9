/* What only a new process shows. */
#include "suite/suite.h"

#include <string.h>

static const char *probe(const char *environment, const char *device)
{
    return assert_exits(test_shell("%s '%s' %s 'gamma(2.2) | blur3 | gray'", environment,
                                   test_beside_program("test_probe"), device),
                        0)
        .out;
}

SUITE_CASE(the_second_process_compiles_nothing, CORE)
{
    if (suite.on_cpu)
        test_skip("the CPU compiles nothing");
    const char *cache = test_format("XDG_CACHE_HOME='%s'", test_temp_folder());
    const char *first = probe(cache, test_device_name()),
               *second = probe(cache, test_device_name());
    assert_contains(first, "compilations=1 ");
    assert_null(strstr(first, "drivers=0"));
    assert_contains(second, "compilations=0 ");
    assert_contains(second, strstr(first, "pixels="));
}

SUITE_CASE(a_small_job_under_auto_loads_no_driver, CORE)
{
    const char *automatic = probe("", "auto");
    assert_contains(automatic, "drivers=0 ");
    assert_string_equal(automatic, probe("", "cpu"));
}

static void put_word(uint8_t *at, uint32_t word)
{
    for (int i = 0; i < 4; i++)
        at[i] = (uint8_t)(word >> 8 * i);
}

/* Its rows are padded by 1, 2, 3 and 0 bytes. */
SUITE_CASE(narrow_bitmaps_come_back_exactly, CORE)
{
    enum { HEADER = 54, ROWS = 2 };
    for (uint32_t width = 1; width <= 4; width++) {
        uint32_t stride = (3 * width + 3) / 4 * 4, size = HEADER + ROWS * stride;
        uint8_t file[HEADER + ROWS * 12] = {
            'B', 'M', [10] = HEADER, [14] = 40, [22] = ROWS, [26] = 1, [28] = 24};
        put_word(file + 2, size);
        put_word(file + 18, width);
        for (uint32_t i = 0; i < ROWS * stride; i++)
            file[HEADER + i] = i % stride < 3 * width ? (uint8_t)(251 - 10 * i) : 0;
        const char *input = test_write_file(test_temp_path("narrow.bmp"), file, size),
                   *output = test_temp_path("copy.bmp");
        assert_exits(
            test_pixfuse("run '%s' --device %s -o '%s'", input, test_device_name(), output), 0);
        size_t count;
        const char *copy = test_read_file(output, &count);
        assert_true(count >= size);
        assert_memory_equal(copy + 18, file + 18, 12);
        assert_memory_equal(copy + count - ROWS * stride, file + HEADER, ROWS * stride);
    }
}
