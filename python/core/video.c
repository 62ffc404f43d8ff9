/* The type Video: a source of frames. pixfuse.video lets one thread at a time use it. */
#include "device_image.h"

#include <time.h>

/* How long a call waits between looks at Ctrl-C, each of which takes the GIL. */
static const double SIGNAL_SECONDS = 0.1;

typedef struct video {
    PyObject_HEAD;
    pxf_video *source;
    unsigned forks;
    _Atomic unsigned long caller; /* the thread that is in the library */
    double next_look;
    _Atomic bool interrupted; /* a signal's handler has raised an exception */
} video;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void begin_call(video *self)
{
    self->caller = PyThread_get_thread_ident();
    self->next_look = now() + SIGNAL_SECONDS;
    self->interrupted = false;
}

static bool end_call(video *self, pxf_status status, const pxf_error *error)
{
    self->caller = 0;
    return !self->interrupted && core_check(status, error);
}

/* A camera or a pipe may keep a call waiting for ever. */
static bool is_interrupted(void *user)
{
    video *self = user;
    if (self->caller == PyThread_get_thread_ident() && !self->interrupted &&
        now() >= self->next_look) {
        PyGILState_STATE state = PyGILState_Ensure();
        self->interrupted = PyErr_CheckSignals() < 0;
        PyGILState_Release(state);
        self->next_look = now() + SIGNAL_SECONDS;
    }
    return self->interrupted;
}

static PyObject *open_video(PyTypeObject *type, PyObject *arguments, PyObject *keywords)
{
    (void)keywords;
    const char *input;
    static const pxf_option_name no_advice[] = {{0}};
    pxf_video_options options = {
        .size = sizeof options, .log = core_log, .option_names = no_advice};
    int deinterlace;
    if (!PyArg_ParseTuple(arguments, "ydddi", &input, &options.start, &options.duration,
                          &options.fps, &deinterlace))
        return NULL;
    options.deinterlace = (pxf_deinterlace)deinterlace;
    video *self = (video *)type->tp_alloc(type, 0);
    if (!self)
        return NULL;
    self->forks = core_forks;
    options.cancelled = is_interrupted;
    options.user = self;
    pxf_error error;
    pxf_status status;
    begin_call(self);
    WITHOUT_GIL(status = pxf_video_open(input, &options, &self->source, &error));
    if (!end_call(self, status, &error))
        Py_CLEAR(self);
    return (PyObject *)self;
}

static void close_source(video *self)
{
    pxf_video *source = self->source;
    self->source = NULL;
    if (self->forks == core_forks)
        WITHOUT_GIL(pxf_video_close(source));
}

static void destroy(video *self)
{
    close_source(self);
    PyObject_Free(self);
}

static PyObject *close_video(video *self, PyObject *unused)
{
    (void)unused;
    close_source(self);
    Py_RETURN_NONE;
}

static bool check_open(const video *self)
{
    return (self->source && self->forks == core_forks) ||
           core_refuse("the video is closed, or was opened before a fork");
}

/* Returns None at the end; else (image, time, index). The image lasts until the next read. */
static PyObject *read_frame(video *self, PyObject *unused)
{
    (void)unused;
    if (!check_open(self))
        return NULL;
    const pxf_frame *frame;
    pxf_error error;
    pxf_status status;
    begin_call(self);
    WITHOUT_GIL(status = pxf_video_read(self->source, &frame, &error));
    if (!end_call(self, status, &error))
        return NULL;
    if (!frame)
        Py_RETURN_NONE;
    return Py_BuildValue("NdL", core_device_image_lend(&frame->image, (PyObject *)self),
                         frame->time, (long long)frame->index);
}

/* The next read gives the frame that is showing then. A source that cannot seek stays put. */
static PyObject *seek(video *self, PyObject *time)
{
    const double seconds = PyFloat_AsDouble(time);
    if (PyErr_Occurred() || !check_open(self))
        return NULL;
    pxf_error error;
    pxf_status status = PXF_OK;
    begin_call(self);
    if (pxf_video_describe(self->source)->seekable)
        WITHOUT_GIL(status = pxf_video_seek(self->source, seconds, &error));
    return end_call(self, status, &error) ? Py_NewRef(Py_None) : NULL;
}

/* Returns (frames a second or 0, clockwise degrees, mirrored, transfer, peak). */
static PyObject *describe(video *self, PyObject *unused)
{
    (void)unused;
    if (!check_open(self))
        return NULL;
    const pxf_video_info *info = pxf_video_describe(self->source);
    double rate =
        info->rate.denominator ? (double)info->rate.numerator / info->rate.denominator : 0;
    return Py_BuildValue("diNid", rate, info->rotation, PyBool_FromLong(info->mirrored),
                         info->transfer, info->peak);
}

PyTypeObject core_video_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "pixfuse._core.Video",
    .tp_basicsize = sizeof(video),
    .tp_new = open_video,
    .tp_dealloc = (destructor)destroy,
    .tp_methods = (PyMethodDef[]){{"read", CORE_METHOD(read_frame), METH_NOARGS, NULL},
                                  {"seek", CORE_METHOD(seek), METH_O, NULL},
                                  {"describe", CORE_METHOD(describe), METH_NOARGS, NULL},
                                  {"close", CORE_METHOD(close_video), METH_NOARGS, NULL},
                                  {0}},
};
