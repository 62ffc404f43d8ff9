/* Runs a chain on 100x100 pixels in a process of its own, and prints what that took. */
#include "support/support.h"

#include <link.h>
#include <stdio.h>
#include <string.h>

static int count_driver(struct dl_phdr_info *library, size_t size, void *count)
{
    (void)size;
    *(int *)count += strstr(library->dlpi_name, "libOpenCL") ||
                     strstr(library->dlpi_name, "libEGL") || strstr(library->dlpi_name, "libcuda");
    return 0;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: %s DEVICE CHAIN\n", argv[0]);
        return 2;
    }
    pxf_device *device;
    pxf_chain *chain;
    pxf_image shape;
    test_image input = test_image_random(TEST_SHAPE(100, 100, PXF_U8, PXF_RGB), TEST_PACKED, 1);
    assert_ok(pxf_device_open(argv[1], NULL, &device, &test_error));
    assert_ok(pxf_chain_create(device, argv[2], NULL, &chain, &test_error));
    assert_ok(pxf_chain_output(chain, &input.image, &shape, &test_error));
    test_image output = test_image_create(shape, TEST_PACKED);
    assert_ok(pxf_chain_run(chain, &input.image, &output.image, &test_error));

    unsigned checksum = 0;
    for (size_t i = 0; i < pxf_image_bytes(&output.image); i++)
        checksum = checksum * 31 + ((const uint8_t *)output.image.data)[i];
    int drivers = 0;
    dl_iterate_phdr(count_driver, &drivers);
    printf("compilations=%d drivers=%d pixels=%08x\n", (int)pxf_device_compilations(device),
           drivers, checksum);
    pxf_chain_destroy(chain);
    pxf_device_close(device);
    test_image_destroy(&input);
    test_image_destroy(&output);
    return 0;
}
