/* Building and running programs. */
#include "gpu/opencl/opencl.h"

#include <stdlib.h>
#include <string.h>

static pxf_status fail_with_log(const pxf_cl *cl, cl_program program, pxf_error *error)
{
    size_t size = 0;
    cl->GetProgramBuildInfo(program, cl->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (!log)
        return pxf_fail_memory(error, "a compiler's log");
    cl->GetProgramBuildInfo(program, cl->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    pxf_error_set_lines(error, PXF_ERROR_KERNEL, "%s", log);
    free(log);
    return PXF_ERROR_KERNEL;
}

static pxf_status compile_with(const pxf_cl *cl, const char *source, const char *options,
                               bool quietly, pxf_gpu_program *program, pxf_error *error)
{
    cl_int code;
    cl_program made = cl->CreateProgramWithSource(cl->context, 1, &source, NULL, &code);
    PXF_TRY(pxf_cl_check(code, "create a program", error));
    code = quietly ? pxf_cl_build_quietly(cl, made, options)
                   : cl->BuildProgram(made, 1, &cl->device, options, NULL, NULL);
    if (code == CL_SUCCESS) {
        program->handle.pointer = made;
        return PXF_OK;
    }
    /* NVIDIA reports its assembler's errors as a bad binary. */
    pxf_status status = code == CL_BUILD_PROGRAM_FAILURE || code == CL_INVALID_BINARY
                            ? fail_with_log(cl, made, error)
                            : pxf_cl_check(code, "build a program", error);
    cl->ReleaseProgram(made);
    return status;
}

static int32_t errors_in(const char *log)
{
    int32_t count = 0;
    for (; (log = strstr(log, "error")); log++)
        count++;
    return count;
}

/* Whether an attempt's log is about the source, and gets at least as far as the best so far. */
static bool tells_more(const pxf_error *attempt, const pxf_error *best)
{
    const int32_t errors = errors_in(attempt->message);
    return attempt->status == PXF_ERROR_KERNEL && !strstr(attempt->message, "-cl-std") &&
           errors > 0 && errors <= errors_in(best->message);
}

pxf_status pxf_cl_compile(pxf_queue *queue, const pxf_compilation *build, pxf_gpu_program *program,
                          pxf_error *error)
{
    const pxf_cl *cl = pxf_cl_of(queue);
    const bool quietly = build->retries != NULL;
    pxf_error best, attempt;
    pxf_status status = compile_with(cl, build->source, build->options, quietly, program, &best);
    for (const char *const *options = build->retries;
         status == PXF_ERROR_KERNEL && options && *options; options++) {
        if (compile_with(cl, build->source, *options, quietly, program, &attempt) == PXF_OK)
            return PXF_OK;
        if (tells_more(&attempt, &best))
            best = attempt;
    }
    if (status != PXF_OK && error)
        *error = best;
    return status;
}

bool pxf_cl_load_program(pxf_queue *queue, const pxf_compilation *build, const char *binary,
                         size_t size, pxf_gpu_program *program)
{
    const pxf_cl *cl = pxf_cl_of(queue);
    const unsigned char *bytes = (const unsigned char *)binary;
    cl_program made =
        cl->CreateProgramWithBinary(cl->context, 1, &cl->device, &size, &bytes, NULL, NULL);
    if (!made)
        return false;
    if (cl->BuildProgram(made, 1, &cl->device, build->options, NULL, NULL) != CL_SUCCESS) {
        cl->ReleaseProgram(made);
        return false;
    }
    program->handle.pointer = made;
    return true;
}

bool pxf_cl_save_program(pxf_queue *queue, const pxf_gpu_program *program, pxf_text *binary)
{
    const pxf_cl *cl = pxf_cl_of(queue);
    cl_program made = program->handle.pointer;
    size_t size = 0;
    /* This fails in an adopted context of several devices, whose programs then go unsaved. */
    if (cl->GetProgramInfo(made, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) || size == 0)
        return false;
    char *bytes = malloc(size);
    bool saved = bytes && cl->GetProgramInfo(made, CL_PROGRAM_BINARIES, sizeof bytes, &bytes,
                                             NULL) == CL_SUCCESS;
    if (saved)
        pxf_text_append(binary, bytes, size);
    free(bytes);
    return saved;
}

/* The binary is PTX, where a store to a surface names what happens outside it. */
pxf_status pxf_cl_drop_stray_writes(pxf_queue *queue, pxf_gpu_program *program, pxf_error *error)
{
    pxf_text binary = {0};
    bool built = pxf_cl_save_program(queue, program, &binary) && !binary.failed, changed = false;
    for (char *at = binary.data; built && (at = strstr(at, "sust.")); at++) {
        char *mode = at + strcspn(at, " \t") - strlen(".trap");
        if (strncmp(mode, ".trap", strlen(".trap")) == 0) {
            memcpy(mode, (char[]){'.', 'z', 'e', 'r', 'o'}, strlen(".zero"));
            changed = true;
        }
    }
    cl_program old = program->handle.pointer;
    if (changed)
        built =
            pxf_cl_load_program(queue, &(pxf_compilation){0}, binary.data, binary.length, program);
    if (changed && built)
        pxf_cl_of(queue)->ReleaseProgram(old);
    pxf_text_free(&binary);
    return built ? PXF_OK
                 : pxf_fail(error, PXF_ERROR_DEVICE,
                            "OpenCL failed to rebuild a program from its binary");
}

void pxf_cl_destroy_program(pxf_gpu *gpu, pxf_gpu_program *program)
{
    const pxf_cl *cl = gpu->native;
    if (program->entry)
        cl->ReleaseKernel(program->entry);
    if (program->handle.pointer)
        cl->ReleaseProgram(program->handle.pointer);
}

/* Under the program's lock. */
static cl_int create_kernel(const pxf_cl *cl, pxf_gpu_program *program)
{
    cl_int code = CL_SUCCESS;
    if (!program->entry)
        program->entry = cl->CreateKernel(program->handle.pointer, "pass", &code);
    return code;
}

/* A kernel that cannot be asked is left for its dispatch to report. */
int32_t pxf_cl_group_items(pxf_gpu *gpu, pxf_gpu_program *program)
{
    const pxf_cl *cl = gpu->native;
    size_t items = 0;
    pthread_mutex_lock(&program->lock);
    if (create_kernel(cl, program) == CL_SUCCESS)
        cl->GetKernelWorkGroupInfo(program->entry, cl->device, CL_KERNEL_WORK_GROUP_SIZE,
                                   sizeof items, &items, NULL);
    pthread_mutex_unlock(&program->lock);
    return items ? (int32_t)items : gpu->limits.group_items;
}

static cl_int enqueue(const pxf_cl *cl, cl_command_queue queue, const pxf_dispatch *dispatch)
{
    pxf_gpu_program *program = dispatch->program;
    cl_int code = create_kernel(cl, program);
    cl_uint count = (cl_uint)dispatch->buffer_count;
    for (cl_uint i = 0; i < count && code == CL_SUCCESS; i++)
        code = cl->SetKernelArg(program->entry, i, sizeof(cl_mem),
                                &dispatch->buffers[i]->handle.pointer);
    if (code == CL_SUCCESS)
        code = cl->SetKernelArg(program->entry, count,
                                (size_t)dispatch->word_count * sizeof(uint32_t), dispatch->words);
    if (code != CL_SUCCESS)
        return code;
    const size_t group[2] = {(size_t)dispatch->group[0], (size_t)dispatch->group[1]};
    const size_t grid[2] = {group[0] * (size_t)dispatch->groups[0],
                            group[1] * (size_t)dispatch->groups[1]};
    return cl->EnqueueNDRangeKernel(queue, program->entry, 2, NULL, grid, group, 0, NULL, NULL);
}

/* Kernels load whole words, and so read padding that they never use. Reports of that would bury
 * those about shared memory and registers, and a mapping makes a buffer count as written. */
static void mark_as_written(const pxf_cl *cl, cl_command_queue queue, const pxf_memory *buffer)
{
    void *bytes = cl->EnqueueMapBuffer(queue, buffer->handle.pointer, CL_TRUE, CL_MAP_WRITE, 0,
                                       buffer->bytes, 0, NULL, NULL, NULL);
    cl->EnqueueUnmapMemObject(queue, buffer->handle.pointer, bytes, 0, NULL, NULL);
}

pxf_status pxf_cl_dispatch(pxf_queue *queue, const pxf_dispatch *dispatch, pxf_error *error)
{
    const pxf_cl *cl = pxf_cl_of(queue);
    for (int32_t i = 0; cl->tracks_writes && i < dispatch->buffer_count; i++)
        mark_as_written(cl, queue->native, dispatch->buffers[i]);
    pthread_mutex_lock(&dispatch->program->lock);
    cl_int code = enqueue(cl, queue->native, dispatch);
    pthread_mutex_unlock(&dispatch->program->lock);
    cl->Flush(queue->native);
    return pxf_cl_check(code, "run a pass", error);
}
