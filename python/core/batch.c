/* Runs one part of a batch. pixfuse._batch cuts the parts, and owns the stack that they fill. */
#include "arrays.h"
#include "items.h"
#include "overlap.h"
#include "pool.h"
#include "request.h"
#include "result.h"
#include "values.h"

/* The members of pixfuse._batch.Part. */
typedef struct part_options {
    PyObject *items;
    Py_ssize_t earlier_items;
    unsigned long long pixels_to_come, max_pixels;
    int skip, decode;
    int check_all;     /* ask for every result's shape, even if the items are alike */
    PyObject *home;    /* of new results, as core_new_result takes it */
    PyObject *targets; /* a tuple of pixfuse._batch.Room */
    PyObject *arrays;  /* as core_read_arrays takes them; with any, the part is one item */
} part_options;

/* One picture that each item makes. It begins with the members of a Room. */
typedef struct target {
    const char *name;   /* NULL for the chain's result */
    PyObject *out;      /* this part's share of the caller's; else None */
    PyObject *allocate; /* gives this part's rows of the stack for a shape; None: no stack */
    PyObject *agreed;   /* the shape of that stack, if it exists already; else None */
    pxf_image *outputs;
    PyObject *results; /* a list, where there is no stack and no `out` */
} target;

typedef struct part {
    part_options options;
    core_request request;
    core_holdings held;
    core_items items;
    core_values values;
    core_format result_format;
    core_loan loan;
    pxf_batch batch;
    pxf_batch_input *inputs;
    target *targets; /* the first is the batch's output, and the others are its `results` */
    Py_ssize_t target_count;
} part;

/* --- What goes in --- */

static pxf_layout first_layout(const part *p)
{
    const pxf_item *first = p->items.each;
    return first->path || first->bytes ? p->batch.file_layout : first->image.layout;
}

static bool choose_file_layout(part *p)
{
    const int layout = p->request.input.layout;
    if (layout == CORE_UNSET || !p->items.has_files)
        return true;
    p->batch.file_layout = (pxf_layout)layout;
    return !(core_is_yuv(layout) || layout == PXF_BANDS || layout == PXF_RGBX ||
             layout == PXF_BGRX) ||
           core_refuse("files cannot be read as %s", core_layout_name((pxf_layout)layout));
}

/* Each is a stack or a tuple: of one image for all items, or of one for each. */
static bool read_inputs(part *p)
{
    PyObject *given = p->request.given[CORE_INPUTS], *name, *images;
    if (!given)
        return true;
    if (!PyDict_Check(given))
        return core_refuse("inputs must be a dict");
    p->inputs = PyMem_Calloc((size_t)PyDict_GET_SIZE(given), sizeof *p->inputs);
    if (!p->inputs)
        return core_no_memory();
    p->batch.inputs = p->inputs;
    const core_format format = core_second_format(&p->request, first_layout(p));
    for (Py_ssize_t at = 0; PyDict_Next(given, &at, &name, &images);) {
        pxf_batch_input *input = &p->inputs[p->batch.input_count++];
        input->name = PyUnicode_AsUTF8(name);
        Py_ssize_t count = input->name ? PyObject_Length(images) : -1;
        pxf_image *described = count >= 0 ? core_new_descriptors(count) : NULL;
        input->images = described;
        input->count = (size_t)count;
        if (!described ||
            !core_images_read(described, count, images, format, 0, CORE_UNSET, &p->held))
            return false;
    }
    return true;
}

static bool read_target(part *p, target *t, PyObject *room)
{
    t->outputs = core_new_descriptors(p->items.count);
    if (!t->outputs || !PyArg_ParseTuple(room, "zOOO", &t->name, &t->out, &t->allocate, &t->agreed))
        return false;
    if (t->out == Py_None)
        return core_site_note_home(&p->held.site, p->options.home);
    return core_images_read(t->outputs, p->items.count, t->out, p->result_format, CORE_WRITE,
                            p->request.type, &p->held) &&
           core_check_overlap(&p->batch, t->outputs, t->out);
}

static bool read_targets(part *p)
{
    const Py_ssize_t count = PyTuple_GET_SIZE(p->options.targets);
    p->targets = PyMem_Calloc((size_t)count, sizeof *p->targets + sizeof(pxf_result));
    if (!p->targets)
        return core_no_memory();
    pxf_result *results = (pxf_result *)(p->targets + count);
    p->target_count = count;
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!read_target(p, &p->targets[i], PyTuple_GET_ITEM(p->options.targets, i)))
            return false;
        results[i] = (pxf_result){p->targets[i].name, p->targets[i].outputs};
    }
    p->batch.picture = results->name;
    p->batch.results = results + 1;
    p->batch.result_count = (size_t)count - 1;
    return true;
}

static bool read_arguments(part *p)
{
    const core_request *request = &p->request;
    if (!core_items_read(&p->items, p->options.items, request->input, &p->held) ||
        !(p->items.count || core_refuse("a part has at least one item")) ||
        !core_values_read(&p->values, request->given[CORE_VALUES], NULL))
        return false;
    const Py_ssize_t count = p->items.count;
    p->batch = (pxf_batch){.size = sizeof p->batch,
                           .items = p->items.each,
                           .count = (size_t)count,
                           .values = p->values.overrides,
                           .value_count = p->values.count,
                           .time = request->time,
                           .frame = request->frame,
                           .first_index = (size_t)p->held.first_index,
                           .seed = core_run_options(request).seed,
                           .pixels_to_come = p->options.pixels_to_come,
                           .max_pixels = p->options.max_pixels,
                           .decode = (pxf_decoding)p->options.decode,
                           .skipped = p->options.skip ? PyMem_Calloc((size_t)count, 1) : NULL};
    if (p->options.skip && !p->batch.skipped)
        return core_no_memory();
    if (!choose_file_layout(p) || !read_inputs(p))
        return false;
    p->result_format = core_result_format(request, first_layout(p));
    return read_targets(p);
}

/* --- New results --- */

static bool is_skipped(const part *p, Py_ssize_t index)
{
    return p->batch.skipped && p->batch.skipped[index];
}

/* Whether the first item's result will do as the shape of all. If not, the run fails and says so,
 * and the package tries again with `check_all`. */
static bool are_alike(const part *p)
{
    const pxf_item *first = p->items.each;
    if (p->options.check_all ||
        (p->items.has_files && (p->options.skip || p->request.type == CORE_UNSET)))
        return false;
    for (const pxf_item *item = first; item < first + p->items.count; item++) {
        bool file = item->path || item->bytes;
        if ((file ? p->batch.file_layout : item->image.layout) != first_layout(p) ||
            (p->request.type == CORE_UNSET && item->image.type != first->image.type))
            return false;
    }
    return true;
}

/* The library's shapes for the first `count` items, as the caller is to get them. */
static bool find_shapes(part *p, target *t, Py_ssize_t count)
{
    const size_t value_bytes = p->batch.value_count * sizeof(pxf_override),
                 input_bytes = p->batch.input_count * sizeof(pxf_batch_input);
    pxf_item *items = PyMem_Malloc((size_t)count * sizeof *items + value_bytes + input_bytes);
    if (!items)
        return core_no_memory();
    pxf_override *values = (pxf_override *)(items + count);
    pxf_batch_input *inputs = (pxf_batch_input *)(values + p->batch.value_count);
    pxf_batch probe = p->batch;
    probe.count = (size_t)count;
    probe.picture = t->name;
    probe.result_count = 0;
    probe.items = items;
    probe.values = values;
    probe.inputs = inputs;
    for (Py_ssize_t i = 0; i < count; i++) {
        items[i] = p->items.each[i];
        items[i].image = core_probe_for(&items[i].image);
    }
    for (size_t i = 0; i < probe.value_count; i++) {
        values[i] = p->batch.values[i];
        values[i].count = Py_MIN(values[i].count, probe.count);
    }
    for (size_t i = 0; i < probe.input_count; i++) {
        inputs[i] = p->batch.inputs[i];
        inputs[i].count = Py_MIN(inputs[i].count, probe.count);
    }
    pxf_error error;
    pxf_status status;
    WITHOUT_GIL(status =
                    pxf_chain_batch_outputs(p->loan.worker->chain, &probe, t->outputs, &error));
    PyMem_Free(items);
    if (!core_check(status, &error))
        return false;
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!is_skipped(p, i) &&
            !core_settle_result(&t->outputs[i], p->result_format, p->request.type)) {
            core_blame_item(p->held.first_index + i);
            return false;
        }
    }
    return true;
}

static bool make_stack(part *p, target *t)
{
    const Py_ssize_t count = are_alike(p) ? 1 : p->items.count;
    const bool allocated = t->agreed != Py_None;
    pxf_image common = {0};
    if ((allocated && !core_shape(t->agreed, &common)) || !find_shapes(p, t, count))
        return false;
    for (Py_ssize_t i = 0; i < count; i++) {
        if (is_skipped(p, i))
            continue;
        if (!common.width)
            common = t->outputs[i];
        if (!core_agree(&common, &t->outputs[i], p->held.first_index + i, allocated))
            return false;
    }
    if (!common.width)
        return true; /* all are skipped */
    PyObject *rows = PyObject_CallFunction(t->allocate, "(N)", core_shape_tuple(&common));
    const core_format format = {(int)common.layout, p->request.order, false};
    bool ok = rows && core_images_read(t->outputs, p->items.count, rows, format, CORE_WRITE,
                                       CORE_UNSET, &p->held);
    Py_XDECREF(rows);
    return ok;
}

/* All at once, so that they share memory and one launch can fill them. */
static bool make_list_on_device(part *p, target *t, core_device *device)
{
    pxf_image *shapes = core_new_descriptors(p->items.count);
    Py_ssize_t count = 0;
    for (Py_ssize_t i = 0; shapes && i < p->items.count; i++)
        if (!is_skipped(p, i))
            shapes[count++] = t->outputs[i];
    const core_axes_form form = {.order = p->request.order == CORE_CHW ? CORE_CHW : CORE_HWC};
    core_device_image *all = shapes ? core_device_images_new(device, shapes, count, form) : NULL;
    PyMem_Free(shapes);
    bool ok = all != NULL;
    for (Py_ssize_t i = 0, at = 0; ok && i < p->items.count; i++) {
        if (is_skipped(p, i))
            continue;
        t->outputs[i] = all->images[at];
        PyObject *one = core_device_image_at(all, at++, p->items.channel_axes[i]);
        ok = one && PyList_SetItem(t->results, i, one) == 0;
    }
    Py_XDECREF(all);
    return ok;
}

static bool make_list(part *p, target *t)
{
    t->results = find_shapes(p, t, p->items.count) ? PyList_New(p->items.count) : NULL;
    if (!t->results)
        return false;
    for (Py_ssize_t i = 0; i < p->items.count; i++)
        PyList_SET_ITEM(t->results, i, Py_NewRef(Py_None));
    core_device *device = core_as_device(p->options.home);
    if (device)
        return make_list_on_device(p, t, device);
    for (Py_ssize_t i = 0; i < p->items.count; i++) {
        if (is_skipped(p, i))
            continue;
        const core_axes_form form = {p->request.order, p->items.channel_axes[i], false};
        core_view view;
        if (!core_new_result(&view, &t->outputs[i], 1, form, p->options.home))
            return false;
        t->outputs[i] = view.first;
        PyList_SetItem(t->results, i, Py_NewRef(core_view_native(&view)));
        if (!core_hold(&p->held, &view))
            return false;
    }
    return true;
}

/* --- The run --- */

static bool run(part *p, PyObject *caller)
{
    const core_site *site = &p->held.site;
    core_pool *pool = core_pool_of(caller);
    bool lent = pool && core_pool_lend(pool, site, p->request.given[CORE_INPUTS], true, &p->loan);
    Py_XDECREF(pool);
    if (!lent)
        return false;
    bool ok = true;
    for (target *t = p->targets; ok && t < p->targets + p->target_count; t++)
        ok = t->out != Py_None || (t->allocate == Py_None ? make_list(p, t) : make_stack(p, t));
    ok = ok && core_site_before(site);
    p->batch.no_wait = core_site_returns_early(site, p->request.wait);
    p->batch.stream = core_site_stream(site);
    pxf_error error;
    pxf_status status = PXF_OK;
    if (ok)
        WITHOUT_GIL(status = pxf_chain_run_batch(p->loan.worker->chain, &p->batch,
                                                 p->targets->outputs, &error));
    const bool read = !ok || status != PXF_OK || is_skipped(p, 0) ||
                      core_read_arrays(p->loan.worker->chain, p->options.arrays);
    core_pool_give_back(&p->loan, ok && p->batch.no_wait);
    ok = ok && read && core_check(status, &error) && core_site_after(site);
    for (Py_ssize_t i = 0; ok && i < PyList_GET_SIZE(p->held.written); i++) {
        PyObject *pair = PyList_GET_ITEM(p->held.written, i);
        ok = core_view_commit(
            &(core_view){.target = PyTuple_GET_ITEM(pair, 0), .holder = PyTuple_GET_ITEM(pair, 1)});
    }
    return ok;
}

static PyObject *list_skipped(const part *p)
{
    PyObject *list = PyList_New(0);
    for (Py_ssize_t i = 0; list && p->batch.skipped && i < p->items.count; i++)
        if (p->batch.skipped[i])
            core_append(&list, PyLong_FromSsize_t(i));
    return list;
}

static PyObject *list_results(const part *p)
{
    PyObject *list = PyList_New(0);
    for (const target *t = p->targets; list && t < p->targets + p->target_count; t++)
        core_append(&list, Py_NewRef(t->results ? t->results : Py_None));
    return list;
}

static void free_part(part *p)
{
    for (size_t i = 0; i < p->batch.input_count; i++)
        PyMem_Free((void *)p->inputs[i].images);
    PyMem_Free(p->inputs);
    for (Py_ssize_t i = 0; i < p->target_count; i++) {
        PyMem_Free(p->targets[i].outputs);
        Py_XDECREF(p->targets[i].results);
    }
    PyMem_Free(p->targets);
    PyMem_Free(p->batch.skipped);
    core_values_free(&p->values);
    core_items_free(&p->items);
    core_site_free(&p->held.site);
    Py_XDECREF(p->held.written);
    Py_XDECREF(p->held.kept);
}

/* Takes a chain, a Part and a call's keywords. Returns for each target its list of results or None,
 * and the places in the part of the items that were skipped. */
static PyObject *run_part(PyObject *module, PyObject *const *arguments, Py_ssize_t count,
                          PyObject *names)
{
    (void)module;
    if (count != 2 || !PyObject_TypeCheck(arguments[0], &core_caller_type))
        return PyErr_Format(PyExc_TypeError, "run_part takes a chain and a part");
    part p = {0};
    part_options *o = &p.options;
    if (!PyArg_ParseTuple(arguments[1], "OnKKpipOO!O!", &o->items, &o->earlier_items,
                          &o->pixels_to_come, &o->max_pixels, &o->skip, &o->decode, &o->check_all,
                          &o->home, &PyTuple_Type, &o->targets, &PyDict_Type, &o->arrays) ||
        !core_request_parse(&p.request, arguments + count, names))
        return NULL;
    p.held = (core_holdings){
        PyList_New(0), PyList_New(0), {0}, (Py_ssize_t)p.request.index + o->earlier_items};
    PyObject *result = NULL;
    if (p.held.kept && p.held.written && read_arguments(&p) && run(&p, arguments[0]))
        result = Py_BuildValue("NN", list_results(&p), list_skipped(&p));
    free_part(&p);
    return result;
}

PyMethodDef core_batch_methods[] = {
    {"gather", core_gather, METH_VARARGS, NULL},
    {"run_part", CORE_METHOD(run_part), METH_FASTCALL | METH_KEYWORDS, NULL},
    {0},
};
