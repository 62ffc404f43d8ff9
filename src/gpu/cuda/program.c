/* Compiling, loading and launching programs. */
#include "gpu/cuda/cuda.h"

#include <stdlib.h>

/* A module cannot be asked for its image, which the disk cache wants. */
typedef struct loaded_module {
    pxf_cu_module module;
    pxf_text image;
} loaded_module;

/* Takes over the image. */
static pxf_status load_image(const pxf_cu *cu, const pxf_compilation *build, pxf_text *image,
                             pxf_gpu_program *program, pxf_error *error)
{
    loaded_module *loaded = image->failed ? NULL : calloc(1, sizeof *loaded);
    pxf_status status = loaded ? pxf_cu_check(cu->ModuleLoadData(&loaded->module, image->data),
                                              "load a program", error)
                               : pxf_fail_memory(error, "a program");
    if (status != PXF_OK) {
        pxf_text_free(image);
        free(loaded);
        return status;
    }
    loaded->image = *image;
    program->handle.pointer = loaded;
    /* A user's program names its own functions, and compute-sanitizer reports a failed search. */
    if (build->names || cu->ModuleGetFunction(&program->entry, loaded->module, "pass"))
        program->entry = NULL;
    return PXF_OK;
}

pxf_status pxf_cuda_compile(pxf_queue *queue, const pxf_compilation *build,
                            pxf_gpu_program *program, pxf_error *error)
{
    const pxf_cuda *cuda = queue->gpu->native;
    pxf_text image = {0};
    pxf_status status =
        pxf_nvrtc_compile(cuda->nvrtc, build, cuda->capability, &image, &program->interface, error);
    if (status == PXF_OK)
        return load_image(cuda->cu, build, &image, program, error);
    pxf_text_free(&image);
    return status;
}

pxf_status pxf_cuda_find_kernel(const pxf_queue *queue, const pxf_gpu_program *program,
                                const char *symbol, pxf_cu_function *kernel, pxf_error *error)
{
    const loaded_module *loaded = program->handle.pointer;
    return pxf_cu_check(pxf_cu_of(queue)->ModuleGetFunction(kernel, loaded->module, symbol),
                        "find a kernel", error);
}

bool pxf_cuda_load_program(pxf_queue *queue, const pxf_compilation *build, const char *binary,
                           size_t size, pxf_gpu_program *program)
{
    pxf_text image = {0};
    pxf_text_append(&image, binary, size);
    return load_image(pxf_cu_of(queue), build, &image, program, NULL) == PXF_OK;
}

bool pxf_cuda_save_program(pxf_queue *queue, const pxf_gpu_program *program, pxf_text *binary)
{
    (void)queue;
    const loaded_module *loaded = program->handle.pointer;
    pxf_text_append(binary, loaded->image.data, loaded->image.length);
    return !binary->failed;
}

void pxf_cuda_destroy_program(pxf_gpu *gpu, pxf_gpu_program *program)
{
    const pxf_cuda *cuda = gpu->native;
    loaded_module *loaded = program->handle.pointer;
    if (!loaded)
        return;
    pxf_cu_context context;
    if (cuda->cu->CtxPushCurrent(cuda->context) == 0) {
        /* Its kernels may still be waiting in a stream. */
        cuda->cu->CtxSynchronize();
        cuda->cu->ModuleUnload(loaded->module);
        cuda->cu->CtxPopCurrent(&context);
    }
    pxf_text_free(&loaded->image);
    free(loaded);
}

pxf_status pxf_cuda_dispatch(pxf_queue *queue, const pxf_dispatch *dispatch, pxf_error *error)
{
    void *parameters[PXF_MAX_BUFFERS + 1];
    for (int32_t i = 0; i < dispatch->buffer_count; i++)
        parameters[i] = &dispatch->buffers[i]->address;
    parameters[dispatch->buffer_count] = (void *)dispatch->words;
    const int32_t *groups = dispatch->groups, *group = dispatch->group;
    return pxf_cu_check(pxf_cu_of(queue)->LaunchKernel(dispatch->program->entry,
                                                       (unsigned)groups[0], (unsigned)groups[1], 1,
                                                       (unsigned)group[0], (unsigned)group[1], 1, 0,
                                                       pxf_cuda_stream(queue), parameters, NULL),
                        "run a pass", error);
}
