/* The module itself. */
#define CORE_IMPORTS_NUMPY
#include "request.h"

static bool fill(PyObject *module)
{
    PyMethodDef *const tables[] = {core_batch_methods,    core_cuda_methods,    core_shield_methods,
                                   core_device_methods,   core_dlpack_methods,  core_file_methods,
                                   core_locate_methods,   core_query_methods,   core_result_methods,
                                   core_transfer_methods, core_request_methods, NULL};
    PyTypeObject *const types[] = {&core_caller_type, &core_cuda_array_type,   &core_stream_type,
                                   &core_device_type, &core_device_image_type, &core_pool_type,
                                   &core_video_type,  &core_worker_type,       NULL};
    /* Pickles of the oldest protocols make a chain with object.__new__. */
    for (size_t i = 0; tables[i]; i++)
        if (PyModule_AddFunctions(module, tables[i]) < 0)
            return false;
    for (size_t i = 0; types[i]; i++)
        if (PyModule_AddType(module, types[i]) < 0)
            return false;
    return PyModule_AddStringConstant(module, "version", pxf_version()) == 0 &&
           PyModule_AddObjectRef(module, "bfloat16", (PyObject *)core_bfloat16) == 0;
}

PyMODINIT_FUNC PyInit__core(void); // NOLINT(bugprone-reserved-identifier)

PyMODINIT_FUNC PyInit__core(void) // NOLINT(bugprone-reserved-identifier)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "pixfuse._core"};
    if (_import_array() < 0 || !core_init_formats() || !core_init_requests() || !core_watch_forks())
        return NULL;
    PyObject *module = PyModule_Create(&definition);
    if (module && !fill(module))
        Py_CLEAR(module);
    return module;
}
