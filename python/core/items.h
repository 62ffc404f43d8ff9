/* The items of one part of a batch, and the images that go with them. */
#ifndef PXF_PYTHON_ITEMS_H
#define PXF_PYTHON_ITEMS_H

#include "site.h"

/* What the descriptors of one part point into, and where its images are. */
typedef struct core_holdings {
    PyObject *kept;    /* a list */
    PyObject *written; /* a list of (the caller's array, its stand-in) */
    core_site site;
    Py_ssize_t first_index; /* of the part's first item in the whole batch */
} core_holdings;

/* Closes the view, and keeps its pixels. */
bool core_hold(core_holdings *held, core_view *view);

typedef struct core_items {
    pxf_item *each;
    bool *channel_axes; /* for each, whether a gray result by itself gets one */
    Py_ssize_t count;
    bool has_files;
} core_items;

/* From a stack, or from a tuple of images, paths and encoded files. Free them whatever happens. */
bool core_items_read(core_items *items, PyObject *given, core_format format, core_holdings *held);
void core_items_free(core_items *items);

/* Describes `count` images, from a stack or a tuple. With CORE_WRITE they are the caller's `out`,
 * and `type` is as core_open_out takes it. */
bool core_images_read(pxf_image *images, Py_ssize_t count, PyObject *given, core_format format,
                      int flags, int type, core_holdings *held);

/* The module's function that takes the next part from an iterator. */
PyObject *core_gather(PyObject *module, PyObject *arguments);

#endif
