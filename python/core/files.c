/* Image files, on disk and in memory. */
#include "inputs.h"
#include "request.h"
#include "result.h"

static const char IMAGE[] = "pixfuse.image";

/* The options that messages may suggest: those that each function of the package has. */
static const pxf_option_name READ_OPTIONS[] = {
    {"bands", "layout='bands'"}, {"page", NULL}, {"max_pixels", NULL}, {"srgb", NULL}, {0}};
static const pxf_option_name WRITE_OPTIONS[] = {{"format", NULL},
                                                {"depth", NULL},
                                                {"quality", NULL},
                                                {"lossless", NULL},
                                                {"progressive", NULL},
                                                {"subsampling", NULL},
                                                {0}};
static const pxf_option_name JOB_OPTIONS[] = {{"page", NULL},
                                              {"max_pixels", NULL},
                                              {"format", NULL},
                                              {"depth", NULL},
                                              {"quality", NULL},
                                              {"strip", NULL},
                                              {"in_place", NULL},
                                              {"discard", NULL},
                                              {"strip_gps", NULL},
                                              {"srgb", NULL},
                                              {"lossless", NULL},
                                              {"progressive", NULL},
                                              {"subsampling", NULL},
                                              {"max_memory", NULL},
                                              {"plain_output", "literal"},
                                              {"fps", NULL},
                                              {"transfer", NULL},
                                              {"deinterlace", "deinterlace=True"},
                                              {"field_order", "deinterlace"},
                                              {0}};

/* An "O&" converter from a pixfuse.files.Options. */
static int io_options(PyObject *tuple, void *result)
{
    pxf_io_options *options = result;
    int depth, strip, in_place, plain_output, progressive, lossless, strip_gps, srgb, discard,
        bands, transfer, deinterlace;
    unsigned long long max_pixels, max_memory;
    *options = (pxf_io_options){.size = sizeof *options, .log = core_log};
    if (!PyArg_ParseTuple(
            tuple, "ziippiKpiKhppppppdddii", &options->format, &depth, &options->quality, &strip,
            &in_place, &options->page, &max_pixels, &plain_output, &options->threads, &max_memory,
            &options->subsampling, &progressive, &lossless, &strip_gps, &srgb, &discard, &bands,
            &options->start, &options->duration, &options->fps, &deinterlace, &transfer))
        return 0;
    options->depth = (pxf_depth)depth;
    options->transfer = (pxf_transfer)transfer;
    options->deinterlace = (pxf_deinterlace)deinterlace;
    options->bands = bands;
    options->strip = strip;
    options->in_place = in_place;
    options->max_pixels = max_pixels;
    options->plain_output = plain_output;
    options->max_memory = max_memory;
    options->progressive = progressive;
    options->lossless = lossless;
    options->strip_gps = strip_gps;
    options->srgb = srgb;
    options->discard = discard;
    return 1;
}

static void destroy_image(PyObject *capsule)
{
    pxf_image *image = PyCapsule_GetPointer(capsule, IMAGE);
    pxf_image_destroy(image);
    PyMem_Free(image);
}

/* An (H, W, C) array over the image's pixels, which keeps their owner. */
static PyObject *as_array(const pxf_image *image, PyObject *owner)
{
    npy_intp axes[3];
    int rank = core_axes(image, CORE_HWC, true, axes);
    const npy_intp row = (npy_intp)pxf_image_row_bytes(image), pixel = row / image->width;
    npy_intp strides[] = {image->stride ? image->stride : row, pixel, pixel / core_channels(image)};
    PyObject *array = PyArray_NewFromDescr(&PyArray_Type, core_dtype_of(image->type), rank, axes,
                                           strides, image->data, NPY_ARRAY_WRITEABLE, NULL);
    if (array && PyArray_SetBaseObject((PyArrayObject *)array, Py_NewRef(owner)) < 0)
        Py_CLEAR(array);
    return array;
}

/* Reads a path, or else an encoded file. Returns an array and the name of its layout. */
static PyObject *load(const char *path, const Py_buffer *encoded, pxf_io_options *options)
{
    options->option_names = READ_OPTIONS;
    pxf_image *image = core_new_descriptors(1);
    PyObject *owner = image ? PyCapsule_New(image, IMAGE, destroy_image) : NULL;
    if (!owner) {
        PyMem_Free(image);
        return NULL;
    }
    pxf_error error;
    pxf_status status;
    WITHOUT_GIL(status = encoded ? pxf_image_decode(encoded->buf, (size_t)encoded->len, options,
                                                    image, NULL, &error)
                                 : pxf_image_read(path, options, image, NULL, &error));
    PyObject *result = core_check(status, &error) ? Py_BuildValue("Ns", as_array(image, owner),
                                                                  core_layout_name(image->layout))
                                                  : NULL;
    Py_DECREF(owner);
    return result;
}

static PyObject *read_image(PyObject *module, PyObject *arguments)
{
    (void)module;
    const char *path;
    pxf_io_options options;
    return PyArg_ParseTuple(arguments, "yO&", &path, io_options, &options)
               ? load(path, NULL, &options)
               : NULL;
}

static PyObject *decode_image(PyObject *module, PyObject *arguments)
{
    (void)module;
    Py_buffer encoded;
    pxf_io_options options;
    if (!PyArg_ParseTuple(arguments, "y*O&", &encoded, io_options, &options))
        return NULL;
    PyObject *result = load(NULL, &encoded, &options);
    PyBuffer_Release(&encoded);
    return result;
}

/* Writes to a path, or with None returns the file as bytes. */
static PyObject *write_image(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *path, *array, *layout, *order;
    char *name = NULL;
    pxf_io_options options;
    core_format format = {0};
    core_view view;
    if (!PyArg_ParseTuple(arguments, "OOOOO&", &path, &array, &layout, &order, io_options,
                          &options) ||
        (path != Py_None && PyBytes_AsStringAndSize(path, &name, NULL) < 0) ||
        !core_parse_layout(layout, &format.layout) ||
        !core_parse_order(order, "input_order", &format.order) ||
        !core_view_open(&view, array, format, 0))
        return NULL;
    if (core_view_cuda_array(&view)) {
        core_view_close(&view);
        core_fail(PXF_ERROR_UNSUPPORTED, "a file is written from the host's memory: move the CUDA "
                                         "tensor there first, as tensor.cpu() does");
        return NULL;
    }
    options.option_names = WRITE_OPTIONS;
    void *bytes = NULL;
    size_t size = 0;
    pxf_error error;
    pxf_status status;
    WITHOUT_GIL(status = name ? pxf_image_write(name, &view.first, &options, &error)
                              : pxf_image_encode(&view.first, &options, &bytes, &size, &error));
    core_view_close(&view);
    PyObject *result =
        core_check(status, &error) ? PyBytes_FromStringAndSize(bytes, (Py_ssize_t)size) : NULL;
    pxf_free(bytes);
    return result;
}

/* Another thread sets the byte to stop the job. A job may be long, so its log does not wait. */
static bool may_go_on(void *stop, const pxf_progress *progress)
{
    (void)progress;
    if (!core_log_is_empty()) {
        PyGILState_STATE state = PyGILState_Ensure();
        if (!core_flush_log())
            PyErr_WriteUnraisable(NULL);
        PyGILState_Release(state);
    }
    return !__atomic_load_n((const char *)stop, __ATOMIC_RELAXED);
}

/* From a tuple of (name, path), into which they point. For PyMem_Free, whatever happens. */
static bool read_named_files(PyObject *pairs, const pxf_named_file **files, size_t *count)
{
    *count = (size_t)PyTuple_GET_SIZE(pairs);
    pxf_named_file *all = PyMem_Calloc(*count, sizeof *all);
    *files = all;
    bool ok = all || core_no_memory();
    for (Py_ssize_t i = 0; ok && i < PyTuple_GET_SIZE(pairs); i++) {
        PyObject *pair = PyTuple_GET_ITEM(pairs, i);
        ok =
            PyArg_Parse(pair, "(sy);a picture's name must be a string", &all[i].name, &all[i].path);
    }
    return ok;
}

static bool run_job(PyObject *caller, const char *input, const char *output,
                    const core_request *request, pxf_io_options *options)
{
    options->option_names = JOB_OPTIONS;
    options->seed = core_run_options(request).seed;
    options->index = request->index;
    core_loan loan;
    if (!core_lend_with_inputs(caller, request->given[CORE_INPUTS],
                               (core_format){PXF_RGB, CORE_UNSET, true}, NULL, &loan))
        return false;
    pxf_error error;
    pxf_status status;
    WITHOUT_GIL(status = pxf_job_run(loan.worker->chain, input, output, options, &error));
    core_pool_give_back(&loan, false);
    return core_check(status, &error);
}

/* Takes a chain, a pixfuse.files.Job, and of a call's keywords `inputs` and the draws. */
static PyObject *run_file(PyObject *module, PyObject *const *arguments, Py_ssize_t count,
                          PyObject *names)
{
    (void)module;
    if (count != 2 || !PyObject_TypeCheck(arguments[0], &core_caller_type))
        return PyErr_Format(PyExc_TypeError, "run_file takes a chain and a job");
    PyObject *target, *results, *inputs;
    const char *input, *output = NULL;
    core_request request;
    pxf_io_options options;
    Py_buffer stop;
    if (!core_request_parse(&request, arguments + count, names) ||
        !PyArg_ParseTuple(arguments[1], "yOO!O!O&w*", &input, &target, &PyTuple_Type, &results,
                          &PyTuple_Type, &inputs, io_options, &options, &stop))
        return NULL;
    options.progress = stop.len > 0 ? may_go_on : NULL;
    options.user = stop.buf;
    const bool ok = (target == Py_None || PyArg_Parse(target, "y", &output)) &&
                    read_named_files(results, &options.results, &options.result_count) &&
                    read_named_files(inputs, &options.inputs, &options.input_count) &&
                    run_job(arguments[0], input, output, &request, &options);
    PyMem_Free((void *)options.results);
    PyMem_Free((void *)options.inputs);
    PyBuffer_Release(&stop);
    return ok ? Py_NewRef(Py_None) : NULL;
}

PyMethodDef core_file_methods[] = {
    {"read", read_image, METH_VARARGS, NULL},
    {"decode", decode_image, METH_VARARGS, NULL},
    {"write", write_image, METH_VARARGS, NULL},
    {"run_file", CORE_METHOD(run_file), METH_FASTCALL | METH_KEYWORDS, NULL},
    {0},
};
