/* Keeps torch.compile out of a call.
 *
 * It runs what it cannot trace as ordinary code, but goes on to compile each Python function which
 * that code calls. Ours ask for addresses and streams, which must not be compiled in. */
#include "core.h"

PyObject *core_shield(void)
{
    static PyObject *name, *shield;
    if (!name)
        name = PyUnicode_InternFromString("torch._dynamo");
    PyObject *loaded = shield || !name ? NULL : PyDict_GetItem(PyImport_GetModuleDict(), name);
    if (!loaded || loaded == Py_None)
        return shield;
    /* torch.compiler.disable calls this one, and is missing from PyTorch 2.0. */
    PyObject *compiler = PyImport_Import(name);
    PyObject *operators = compiler ? PyImport_ImportModule("operator") : NULL;
    if (operators)
        shield = PyObject_CallMethod(compiler, "disable", "(N)",
                                     PyObject_GetAttrString(operators, "call"));
    Py_XDECREF(operators);
    Py_XDECREF(compiler);
    return shield;
}

/* As operator.call. */
static PyObject *call_shielded(PyObject *module, PyObject *const *arguments, Py_ssize_t count,
                               PyObject *names)
{
    (void)module;
    if (count < 1)
        return PyErr_Format(PyExc_TypeError, "call_shielded takes a function");
    PyObject *shield = core_shield();
    if (shield)
        return PyObject_Vectorcall(shield, arguments, (size_t)count, names);
    return PyErr_Occurred()
               ? NULL
               : PyObject_Vectorcall(arguments[0], arguments + 1, (size_t)count - 1, names);
}

PyMethodDef core_shield_methods[] = {
    {"call_shielded", CORE_METHOD(call_shielded), METH_FASTCALL | METH_KEYWORDS, NULL},
    {0},
};
