#include "core.h"

static const char IMAGE[] = "pixfuse.image";

/* An "O&" converter from a pixfuse.files.Options. */
static int io_options(PyObject *tuple, void *result)
{
    pxf_io_options *options = result;
    int depth, strip, in_place, plain_output;
    unsigned long long max_pixels, max_memory;
    *options = (pxf_io_options){.size = sizeof *options, .log = core_log};
    if (!PyArg_ParseTuple(tuple, "ziippiKpiK", &options->format, &depth, &options->quality, &strip,
                          &in_place, &options->page, &max_pixels, &plain_output, &options->threads,
                          &max_memory))
        return 0;
    options->depth = (pxf_depth)depth;
    options->strip = strip;
    options->in_place = in_place;
    options->max_pixels = max_pixels;
    options->plain_output = plain_output;
    options->max_memory = max_memory;
    return 1;
}

static void destroy_image(PyObject *capsule)
{
    pxf_image *image = PyCapsule_GetPointer(capsule, IMAGE);
    pxf_image_destroy(image);
    PyMem_Free(image);
}

/* Returns (owner, address, row stride, shape), for an array that keeps the owner. */
static PyObject *read_image(PyObject *module, PyObject *arguments)
{
    (void)module;
    const char *path;
    pxf_io_options options;
    if (!PyArg_ParseTuple(arguments, "yO&", &path, io_options, &options))
        return NULL;
    pxf_image *image = PyMem_Calloc(1, sizeof *image);
    PyObject *owner = image ? PyCapsule_New(image, IMAGE, destroy_image) : PyErr_NoMemory();
    if (!owner || !image) {
        PyMem_Free(image);
        return NULL;
    }
    pxf_error error;
    pxf_status status;
    WITHOUT_GIL(status = pxf_image_read(path, &options, image, NULL, &error));
    if (status != PXF_OK) {
        Py_DECREF(owner);
        return core_raise(&error);
    }
    Py_ssize_t stride = image->stride ? image->stride : (Py_ssize_t)pxf_image_row_bytes(image);
    return Py_BuildValue("NNnN", owner, PyLong_FromVoidPtr(image->data), stride,
                         core_shape_tuple(image));
}

static PyObject *write_image(PyObject *module, PyObject *arguments)
{
    (void)module;
    const char *path;
    PyObject *array;
    int layout;
    pxf_io_options options;
    Py_buffer buffer;
    pxf_image image;
    if (!PyArg_ParseTuple(arguments, "yOiO&", &path, &array, &layout, io_options, &options) ||
        !core_borrow(array, layout, false, &buffer, &image))
        return NULL;
    pxf_error error;
    pxf_status status;
    WITHOUT_GIL(status = pxf_image_write(path, &image, &options, &error));
    PyBuffer_Release(&buffer);
    return core_none_or_raise(status, &error);
}

/* Another thread sets the byte to stop the job. */
static bool may_go_on(void *stop, const pxf_progress *progress)
{
    (void)progress;
    return !__atomic_load_n((const char *)stop, __ATOMIC_RELAXED);
}

static PyObject *run_file(PyObject *module, PyObject *arguments)
{
    (void)module;
    pxf_chain *chain;
    const char *input, *output;
    pxf_io_options options;
    Py_buffer stop;
    if (!PyArg_ParseTuple(arguments, "O&yyO&w*", core_chain, &chain, &input, &output, io_options,
                          &options, &stop))
        return NULL;
    options.progress = stop.len > 0 ? may_go_on : NULL;
    options.user = stop.buf;
    pxf_error error;
    pxf_status status;
    WITHOUT_GIL(status = pxf_job_run(chain, input, output, &options, &error));
    PyBuffer_Release(&stop);
    return core_none_or_raise(status, &error);
}

PyMethodDef core_file_methods[] = {
    {"read", read_image, METH_VARARGS, NULL},
    {"write", write_image, METH_VARARGS, NULL},
    {"run_file", run_file, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};
