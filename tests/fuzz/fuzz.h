/* What the libFuzzer targets share. .ci/steps/fuzz builds and runs them. */
#ifndef TEST_FUZZ_H
#define TEST_FUZZ_H

#include "base/error.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void fuzz_require(bool condition)
{
    if (!condition)
        abort();
}

/* Whether a call succeeded. A failure must explain itself. */
static inline bool fuzz_succeeded(pxf_status status, const pxf_error *error)
{
    fuzz_require(status == PXF_OK || (error->status == status && error->message[0]));
    return status == PXF_OK;
}

#endif
