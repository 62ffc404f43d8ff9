#include "format.h"

static const struct {
    const char *name; /* NULL: only a video's frames have it */
    int channels;
    bool yuv, reversed;
} layouts[] = {
    [PXF_RGB] = {"rgb", 3, false, false},     [PXF_BGR] = {"bgr", 3, false, true},
    [PXF_RGBA] = {"rgba", 4, false, false},   [PXF_BGRA] = {"bgra", 4, false, true},
    [PXF_RGBX] = {"rgbx", 4, false, false},   [PXF_BGRX] = {"bgrx", 4, false, true},
    [PXF_GRAY] = {"gray", 1, false, false},   [PXF_GRAY_ALPHA] = {"gray_alpha", 2, false, false},
    [PXF_YUV420P] = {"i420", 3, true, false}, [PXF_YUV422P] = {NULL, 3, true, false},
    [PXF_YUV444P] = {NULL, 3, true, false},   [PXF_NV12] = {"nv12", 3, true, false},
    [PXF_YUYV] = {NULL, 3, true, false},      [PXF_BANDS] = {"bands", 0, false, false},
};

static const struct {
    pxf_type type;
    int number;
} types[] = {{PXF_U8, NPY_UINT8},
             {PXF_F32, NPY_FLOAT32},
             {PXF_U16, NPY_UINT16},
             {PXF_F16, NPY_HALF},
             {PXF_I16, NPY_INT16}};

PyArray_Descr *core_bfloat16;

/* The pxf_type of each spelling of a dtype that was seen. */
static PyObject *known_types;

bool core_init_formats(void)
{
    PyObject *fields = Py_BuildValue("[(ss)]", "bfloat16", "u2");
    known_types = fields && PyArray_DescrConverter(fields, &core_bfloat16) ? PyDict_New() : NULL;
    Py_XDECREF(fields);
    return known_types != NULL;
}

static bool is_unset(PyObject *argument, int *result)
{
    *result = CORE_UNSET;
    return !argument || argument == Py_None;
}

static bool spells(PyObject *text, const char *word)
{
    return word && PyUnicode_Check(text) && PyUnicode_CompareWithASCIIString(text, word) == 0;
}

bool core_parse_layout(PyObject *name, int *layout)
{
    if (is_unset(name, layout))
        return true;
    for (*layout = 0; *layout < (int)CORE_COUNT(layouts); ++*layout)
        if (spells(name, layouts[*layout].name))
            return true;
    return core_refuse("unknown layout %R: use one of rgb, bgr, rgba, bgra, rgbx, bgrx, gray, "
                       "gray_alpha, bands, nv12, i420",
                       name);
}

bool core_parse_order(PyObject *name, const char *argument, int *order)
{
    if (is_unset(name, order))
        return true;
    *order = spells(name, "chw") ? CORE_CHW : CORE_HWC;
    return *order == CORE_CHW || spells(name, "hwc") ||
           core_refuse("%s must be 'hwc' or 'chw', not %R", argument, name);
}

bool core_parse_type(PyObject *dtype, int *type)
{
    if (is_unset(dtype, type))
        return true;
    /* An unhashable dtype is simply not found; type_of then refuses it. */
    PyObject *code = Py_XNewRef(PyDict_GetItem(known_types, dtype));
    if (!code) {
        code = core_call(CORE_TENSORS, "type_of", "(O)", dtype);
        if (code && PyDict_SetItem(known_types, dtype, code) < 0)
            Py_CLEAR(code);
    }
    if (!code)
        return false;
    *type = (int)PyLong_AsLong(code);
    Py_DECREF(code);
    return true;
}

const char *core_layout_name(pxf_layout layout)
{
    return layouts[layout].name ? layouts[layout].name : pxf_layout_name(layout);
}

int core_type_of(PyArray_Descr *dtype)
{
    for (size_t i = 0; i < CORE_COUNT(types); i++)
        if (dtype->type_num == types[i].number)
            return PyArray_ISNBO(dtype->byteorder) ? (int)types[i].type : CORE_UNSET;
    return dtype->type_num == NPY_VOID && PyArray_EquivTypes(dtype, core_bfloat16) ? PXF_BF16
                                                                                   : CORE_UNSET;
}

PyArray_Descr *core_dtype_of(pxf_type type)
{
    for (size_t i = 0; i < CORE_COUNT(types); i++)
        if (type == types[i].type)
            return PyArray_DescrFromType(types[i].number);
    assert(type == PXF_BF16);
    return (PyArray_Descr *)Py_NewRef(core_bfloat16);
}

bool core_is_yuv(int layout)
{
    return layout != CORE_UNSET && layouts[layout].yuv;
}

int core_channels(const pxf_image *shape)
{
    return shape->layout == PXF_BANDS ? shape->bands : layouts[shape->layout].channels;
}

int core_channel_order(int layout)
{
    if (layout == PXF_BANDS)
        return layout;
    return layout != CORE_UNSET && layouts[layout].reversed ? PXF_BGR : PXF_RGB;
}

/* Bands may be any number, so only the proportions tell that they are on the first axis. */
static bool mention_planes(const pxf_image *shape, core_format format)
{
    static bool mentioned;
    if (mentioned || !shape->data || format.order != CORE_UNSET || shape->height > 16 ||
        8 * shape->height > Py_MIN(shape->width, shape->bands))
        return true;
    mentioned = true;
    PyObject *logged =
        core_call(CORE_ERRORS, "log", "(iN)", PXF_LOG_NOTICE,
                  PyUnicode_FromFormat(
                      "the shape (%d, %d, %d) is taken as (H, W, C), with %d bands: if it is "
                      "(C, H, W), give input_order='chw', and if not, input_order='hwc'",
                      shape->height, shape->width, shape->bands, shape->bands));
    Py_XDECREF(logged);
    return logged != NULL;
}

/* For an array with few enough channels at its other end. */
static bool refuse_order(const pxf_image *shape, core_format format, Py_ssize_t channels)
{
    if (format.order == CORE_CHW)
        return core_refuse(
            "an image of the shape (%zd, %d, %d) looks like (H, W, C), but the order 'chw' has the "
            "channels on the first axis: input_order is the input's order, and order the result's",
            channels, shape->height, shape->width);
    return core_refuse("an image of the shape (%d, %d, %zd) looks like (C, H, W), but its last "
                       "axis must hold 1 to 4 channels: give input_order='chw' for an input, or "
                       "order='chw' for a result; layout='bands' takes any number",
                       shape->height, shape->width, channels);
}

bool core_set_layout(pxf_image *shape, core_format format, Py_ssize_t channels)
{
    static const pxf_layout by_channels[][4] = {
        [PXF_RGB] = {PXF_GRAY, PXF_GRAY_ALPHA, PXF_RGB, PXF_RGBA},
        [PXF_BGR] = {PXF_GRAY, PXF_GRAY_ALPHA, PXF_BGR, PXF_BGRA}};
    int layout = format.loose || format.layout == CORE_UNSET ? core_channel_order(format.layout)
                                                             : format.layout;
    shape->layout = (pxf_layout)layout;
    shape->bands = layout == PXF_BANDS ? (int32_t)Py_MIN(channels, INT32_MAX) : 0;
    if (layout == PXF_BANDS)
        return mention_planes(shape, format);
    if (channels > 4 && (format.order == CORE_CHW ? shape->width : shape->height) <= 4 &&
        shape->width)
        return refuse_order(shape, format, channels);
    if (layout != PXF_RGB && layout != PXF_BGR)
        return layouts[layout].channels == channels ||
               core_refuse("%s has %d channels, but the array has %zd", layouts[layout].name,
                           layouts[layout].channels, channels);
    if (channels >= 1 && channels <= 4) {
        shape->layout = by_channels[layout][channels - 1];
        return true;
    }
    if (format.order == CORE_CHW)
        return core_refuse("in the order 'chw' the first axis must hold 1 to 4 channels, not %zd; "
                           "layout='bands' takes any number",
                           channels);
    return core_refuse("the last axis must hold 1 to 4 channels, not %zd; layout='bands' takes any "
                       "number, input_order='chw' takes them on the first axis, and a batch of "
                       "gray images has the shape (N, H, W, 1)",
                       channels);
}

int core_axes(const pxf_image *shape, int order, bool channel_axis, npy_intp *axes)
{
    int channels = core_channels(shape), count = 0;
    bool yuv = core_is_yuv(shape->layout);
    if (!yuv && order == CORE_CHW)
        axes[count++] = channels;
    axes[count++] = yuv ? shape->height / 2 * 3 : shape->height;
    axes[count++] = shape->width;
    if (!yuv && order != CORE_CHW && (channels > 1 || channel_axis))
        axes[count++] = channels;
    return count;
}

int core_shape(PyObject *tuple, void *shape)
{
    int width, height, type, layout, bands;
    if (!PyArg_ParseTuple(tuple, "iiiii", &width, &height, &type, &layout, &bands))
        return 0;
    pxf_image *image = shape;
    *image = (pxf_image){.width = width,
                         .height = height,
                         .type = (pxf_type)type,
                         .layout = (pxf_layout)layout,
                         .bands = bands};
    return (type != PXF_U10 && pxf_type_name(image->type) && pxf_layout_name(image->layout)) ||
           core_refuse("no array has the shape %R", tuple);
}

PyObject *core_shape_tuple(const pxf_image *shape)
{
    return Py_BuildValue("iiiii", shape->width, shape->height, (int)shape->type, (int)shape->layout,
                         shape->bands);
}
