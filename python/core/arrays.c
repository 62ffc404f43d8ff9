/* Arrays as image descriptors. */
#include "core.h"

int core_shape(PyObject *tuple, void *image)
{
    int width, height, type, layout;
    if (!PyArg_ParseTuple(tuple, "iiii", &width, &height, &type, &layout))
        return 0;
    *(pxf_image *)image = (pxf_image){
        .width = width, .height = height, .type = (pxf_type)type, .layout = (pxf_layout)layout};
    return 1;
}

PyObject *core_shape_tuple(const pxf_image *image)
{
    return Py_BuildValue("iiii", image->width, image->height, (int)image->type, (int)image->layout);
}

static bool describe(const Py_buffer *buffer, int layout, pxf_image *image)
{
    const char *format = buffer->format + (buffer->format[0] == '=');
    const char *const codes = "BHf",
                      *code = format[0] && !format[1] ? strchr(codes, format[0]) : NULL;
    if (buffer->ndim != 3 || !code || layout < 0 || layout > PXF_GRAY_ALPHA ||
        buffer->shape[0] > INT32_MAX || buffer->shape[1] > INT32_MAX)
        return false;
    *image = (pxf_image){.data = buffer->buf,
                         .width = (int32_t)buffer->shape[1],
                         .height = (int32_t)buffer->shape[0],
                         .stride = buffer->shape[0] > 1 ? buffer->strides[0] : 0,
                         .type = (pxf_type)(code - codes),
                         .layout = (pxf_layout)layout};
    pxf_image pixel = {.width = 1, .height = 1, .type = image->type, .layout = image->layout};
    Py_ssize_t pixel_bytes = (Py_ssize_t)pxf_image_bytes(&pixel);
    return buffer->shape[2] * buffer->itemsize == pixel_bytes &&
           (buffer->shape[2] == 1 || buffer->strides[2] == buffer->itemsize) &&
           (buffer->shape[1] <= 1 || buffer->strides[1] == pixel_bytes) &&
           (buffer->shape[0] <= 1 || buffer->strides[0] != 0);
}

bool core_borrow(PyObject *array, int layout, bool writable, Py_buffer *buffer, pxf_image *image)
{
    if (PyObject_GetBuffer(array, buffer, writable ? PyBUF_RECORDS : PyBUF_RECORDS_RO) < 0)
        return false;
    if (describe(buffer, layout, image))
        return true;
    PyBuffer_Release(buffer);
    PyErr_SetString(PyExc_ValueError, "the array is not rows of packed pixels in this layout");
    return false;
}
