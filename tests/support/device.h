/* The device under test. */
#ifndef TEST_DEVICE_H
#define TEST_DEVICE_H

#include "support/check.h"

/* $PIXFUSE_TEST_DEVICE, else "cpu". */
const char *test_device_name(void);

/* Opens that device, or the one named. `options` may be NULL. If the device is missing the test is
 * skipped, or fails when $CI is set. */
pxf_device *test_device_open(const pxf_device_options *options);
pxf_device *test_device_open_named(const char *name, const pxf_device_options *options);

#endif
