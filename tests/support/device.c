#include "support/device.h"

const char *test_device_name(void)
{
    return test_setting("PIXFUSE_TEST_DEVICE", "cpu");
}

pxf_device *test_device_open_named(const char *name, const pxf_device_options *options)
{
    pxf_device *device = NULL;
    pxf_status status = pxf_device_open(name, options, &device, &test_error);
    if (status == PXF_ERROR_DEVICE || status == PXF_ERROR_UNSUPPORTED)
        test_missing(test_format("the device %s (%s)", name, test_error.message));
    assert_ok(status);
    return device;
}

pxf_device *test_device_open(const pxf_device_options *options)
{
    return test_device_open_named(test_device_name(), options);
}
