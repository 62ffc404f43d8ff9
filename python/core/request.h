/* The keyword arguments that a call and a batch share. */
#ifndef PXF_PYTHON_REQUEST_H
#define PXF_PYTHON_REQUEST_H

#include "format.h"

typedef enum core_keyword {
    CORE_OUT,
    CORE_VALUES,
    CORE_DTYPE,
    CORE_ORDER,
    CORE_LAYOUT,
    CORE_INPUTS,
    CORE_INPUT_ORDER,
    CORE_OUT_LAYOUT,
    CORE_TIME,
    CORE_FRAME,
    CORE_WAIT,
    CORE_SEED,
    CORE_INDEX,
    CORE_OUTPUTS,
    CORE_IMAGE,
    CORE_KEYWORDS
} core_keyword;

typedef struct core_request {
    PyObject *given[CORE_KEYWORDS]; /* borrowed; NULL for one that is absent or None */
    core_format input;
    int out_layout, order, type; /* each may be CORE_UNSET */
    double time;
    int64_t frame;
    uint64_t seed, index;
    bool wait;
} core_request;

bool core_init_requests(void);

/* `names` and `arguments` are the keyword part of a vectorcall. */
bool core_request_parse(core_request *request, PyObject *const *arguments, PyObject *names);

/* With the request's time and draws, and pointing into it. */
pxf_run_options core_run_options(const core_request *request);

/* A new dict of the arguments that were given, but for the image. */
PyObject *core_request_keywords(const core_request *request);

/* The format of the `$name` images, and of the results, beside an input of this layout. */
core_format core_second_format(const core_request *request, pxf_layout input);
core_format core_result_format(const core_request *request, pxf_layout input);

#endif
