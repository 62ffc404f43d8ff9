/* Sample types, layouts and orders of axes, as Python names them. */
#ifndef PXF_PYTHON_FORMAT_H
#define PXF_PYTHON_FORMAT_H

#include "core.h"

/* For a type, a layout or an order that the caller did not give. */
enum { CORE_UNSET = -1 };
enum { CORE_HWC, CORE_CHW };

/* What an array's shape does not say about its pixels. */
typedef struct core_format {
    int layout; /* PXF_RGB and PXF_BGR give the order alone, for any number of channels */
    int order;
    bool loose; /* any layout gives way to the array's channels, as those two do */
} core_format;

/* NumPy has no bfloat16, so arrays of it have this dtype inside the package. */
extern PyArray_Descr *core_bfloat16;
bool core_init_formats(void);

/* Each takes NULL or None for CORE_UNSET. `argument` names it in a message. */
bool core_parse_layout(PyObject *name, int *layout);
bool core_parse_order(PyObject *name, const char *argument, int *order);
bool core_parse_type(PyObject *dtype, int *type);

const char *core_layout_name(pxf_layout layout);

/* CORE_UNSET if the library cannot take such samples as they are. */
int core_type_of(PyArray_Descr *dtype);
PyArray_Descr *core_dtype_of(pxf_type type);

bool core_is_yuv(int layout);
int core_channels(const pxf_image *shape);

/* The layout that says what `layout` does of the channels' order, and no more. */
int core_channel_order(int layout);

/* Gives `shape` the layout that so many channels have in this format. */
bool core_set_layout(pxf_image *shape, core_format format, Py_ssize_t channels);

/* Writes the axes of the array that holds `shape`, and returns how many: 2 or 3. A single channel
 * has an axis only if `channel_axis` is set or the order is CHW. */
int core_axes(const pxf_image *shape, int order, bool channel_axis, npy_intp *axes);

/* An "O&" converter from (width, height, type, layout, bands), and its inverse. */
int core_shape(PyObject *tuple, void *shape);
PyObject *core_shape_tuple(const pxf_image *shape);

#endif
