#include "cli/shell.h"

#include <stdlib.h>
#include <unistd.h>

int shell_set_up(void **state)
{
    (void)state;
    setenv("PIXFUSE", test_format("%s", test_setting("PIXFUSE", test_beside_program("pixfuse"))),
           1);
    unsetenv("PIXFUSE_DEVICE");
    if (chdir(test_temp_folder()) != 0)
        return -1;
    test_image image = test_image_random(TEST_SHAPE(64, 48, PXF_U8, PXF_RGB), TEST_PACKED, 1);
    assert_ok(pxf_image_write("in.png", &image.image, NULL, &test_error));
    test_image_destroy(&image);
    return 0;
}

void shell_add_image(const char *path)
{
    size_t size;
    const char *bytes = test_read_file("in.png", &size);
    test_write_file(path, bytes, size);
}

const char *shell_first_pixel(const char *path)
{
    pxf_image image;
    assert_ok(pxf_image_read(path, NULL, &image, NULL, &test_error));
    const char *text = "";
    for (int c = 0; c < test_channels(image.layout); c++)
        text = test_format("%s%s%g", text, c ? " " : "", test_sample(&image, 0, 0, c));
    pxf_image_destroy(&image);
    return text;
}

void shell_check_json(const char *arguments, const char *condition)
{
    test_need_program("python3");
    const char *path = test_write_text(test_temp_path("out.json"), succeeds("%s", arguments).out);
    shell_succeeds("python3 -S -c \"import json; j = json.load(open('%s', encoding='utf-8')); "
                   "assert %s, j\"",
                   path, condition);
}
