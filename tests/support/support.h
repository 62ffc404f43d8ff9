/* Helpers for every test program. One that cannot do its job fails the running test. */
#ifndef TEST_SUPPORT_H
#define TEST_SUPPORT_H

#include "support/check.h"
#include "support/command.h"
#include "support/device.h"
#include "support/files.h"
#include "support/images.h"
#include "support/mirror.h"
#include "support/random.h"

#endif
