/* Building and running programs. */
#include "gpu/opengl/opengl.h"

#include <stdlib.h>
#include <string.h>

static bool is_linked(const pxf_gl *gl, GLuint program)
{
    GLint linked = GL_FALSE;
    gl->GetProgramiv(program, GL_LINK_STATUS, &linked);
    return linked;
}

pxf_status pxf_gl_compile(pxf_queue *queue, const pxf_compilation *build, pxf_gpu_program *program,
                          pxf_error *error)
{
    const pxf_gl *gl = pxf_gl_of(queue);
    char log[sizeof error->message] = "";
    GLuint shader = gl->CreateShader(GL_COMPUTE_SHADER);
    GLuint name = program->handle.name = gl->CreateProgram();
    GLint compiled = GL_FALSE;
    gl->ShaderSource(shader, 1, &build->source, NULL);
    gl->CompileShader(shader);
    gl->GetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (compiled) {
        gl->AttachShader(name, shader);
        gl->ProgramParameteri(name, GL_PROGRAM_BINARY_RETRIEVABLE_HINT, GL_TRUE);
        gl->LinkProgram(name);
        gl->GetProgramInfoLog(name, sizeof log, NULL, log);
    } else {
        gl->GetShaderInfoLog(shader, sizeof log, NULL, log);
    }
    gl->DeleteShader(shader);
    PXF_TRY(pxf_gl_check(gl, "build a program", error));
    return is_linked(gl, name) ? PXF_OK : pxf_fail_lines(error, PXF_ERROR_KERNEL, "%s", log);
}

/* A saved binary starts with its format. */
bool pxf_gl_load_program(pxf_queue *queue, const pxf_compilation *build, const char *binary,
                         size_t size, pxf_gpu_program *program)
{
    (void)build;
    const pxf_gl *gl = pxf_gl_of(queue);
    GLenum format;
    if (size <= sizeof format)
        return false;
    memcpy(&format, binary, sizeof format);
    GLuint name = gl->CreateProgram();
    gl->ProgramBinary(name, format, binary + sizeof format, (GLsizei)(size - sizeof format));
    if (pxf_gl_check(gl, "", NULL) != PXF_OK || !is_linked(gl, name)) {
        gl->DeleteProgram(name);
        return false;
    }
    program->handle.name = name;
    return true;
}

bool pxf_gl_save_program(pxf_queue *queue, const pxf_gpu_program *program, pxf_text *binary)
{
    const pxf_gl *gl = pxf_gl_of(queue);
    GLint size = 0;
    GLenum format = 0;
    gl->GetProgramiv(program->handle.name, GL_PROGRAM_BINARY_LENGTH, &size);
    char *bytes = size > 0 ? malloc((size_t)size) : NULL;
    if (!bytes)
        return false;
    gl->GetProgramBinary(program->handle.name, size, &size, &format, bytes);
    pxf_text_append(binary, (const char *)&format, sizeof format);
    pxf_text_append(binary, bytes, (size_t)size);
    free(bytes);
    return pxf_gl_check(gl, "", NULL) == PXF_OK;
}

void pxf_gl_destroy_program(pxf_gpu *gpu, pxf_gpu_program *program)
{
    const pxf_gl *gl = gpu->native;
    gl->DeleteProgram(program->handle.name);
}

/* A write holds up the device, and the frames of a video all have the same words. */
static void set_words(pxf_gl *gl, const pxf_dispatch *dispatch)
{
    size_t bytes = (size_t)dispatch->word_count * sizeof(uint32_t);
    if (memcmp(gl->held_words, dispatch->words, bytes) == 0)
        return;
    memcpy(gl->held_words, dispatch->words, bytes);
    gl->NamedBufferSubData(gl->words, 0, (GLsizeiptr)bytes, dispatch->words);
}

pxf_status pxf_gl_dispatch(pxf_queue *queue, const pxf_dispatch *dispatch, pxf_error *error)
{
    const pxf_gl *gl = pxf_gl_of(queue);
    gl->UseProgram(dispatch->program->handle.name);
    for (GLuint i = 0; i < (GLuint)dispatch->buffer_count; i++)
        gl->BindBufferBase(GL_SHADER_STORAGE_BUFFER, i, dispatch->buffers[i]->handle.name);
    set_words(queue->gpu->native, dispatch);
    gl->BindBufferBase(GL_UNIFORM_BUFFER, 0, gl->words);
    gl->DispatchCompute((GLuint)dispatch->groups[0], (GLuint)dispatch->groups[1], 1);
    gl->MemoryBarrier(GL_ALL_BARRIER_BITS);
    if (dispatch->is_long)
        gl->Flush();
    return pxf_gl_check(gl, "run a pass", error);
}
