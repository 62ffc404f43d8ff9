/* DLPack's description of a tensor. */
#ifndef PXF_PYTHON_DLPACK_H
#define PXF_PYTHON_DLPACK_H

#include "core.h"

/* The parts of DLPack 1's ABI that are used. */
enum { DL_INT = 0, DL_UINT = 1, DL_FLOAT = 2, DL_BFLOAT = 4, DL_BOOL = 6 };
enum { DL_MAJOR_VERSION = 1, DL_READ_ONLY = 1, DL_CUDA = 2 };

typedef struct dl_tensor {
    void *data;
    int32_t device_type, device_id;
    int32_t rank;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape, *strides; /* in samples; NULL means packed */
    uint64_t byte_offset;
} dl_tensor;

/* An array over the tensor's memory, wherever that is. It keeps `owner` alive. */
PyObject *core_array_over(const dl_tensor *tensor, bool read_only, PyObject *owner);

/* The same for a capsule, as a function of the module. */
PyObject *core_from_dlpack(PyObject *module, PyObject *capsule);

#endif
