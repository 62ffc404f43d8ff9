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

/* False, with the compiler's log, if it does not compile. */
static bool attach(const pxf_gl *gl, GLuint program, GLenum stage, const char *source, char *log,
                   GLsizei log_size)
{
    GLuint shader = gl->CreateShader(stage);
    GLint compiled = GL_FALSE;
    gl->ShaderSource(shader, 1, &source, NULL);
    gl->CompileShader(shader);
    gl->GetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (compiled)
        gl->AttachShader(program, shader);
    else
        gl->GetShaderInfoLog(shader, log_size, NULL, log);
    gl->DeleteShader(shader);
    return compiled;
}

/* Warnings must not push the errors out of a message. */
static void drop_warnings(char *log)
{
    char *kept = log;
    for (const char *line = log; *line;) {
        const size_t text = strcspn(line, "\n"), length = text + (line[text] != 0);
        if (!memmem(line, text, ": warning", strlen(": warning")))
            kept = (char *)memmove(kept, line, length) + length;
        line += length;
    }
    if (kept > log)
        *kept = 0;
}

pxf_status pxf_gl_compile(pxf_queue *queue, const pxf_compilation *build, pxf_gpu_program *program,
                          pxf_error *error)
{
    enum { LOG_BYTES = 256 << 10 };
    const pxf_gl *gl = pxf_gl_of(queue);
    char *log = calloc(LOG_BYTES, 1);
    if (!log)
        return pxf_fail_memory(error, "a program");
    GLuint name = program->handle.name = gl->CreateProgram();
    if (attach(gl, name, build->vertex ? GL_FRAGMENT_SHADER : GL_COMPUTE_SHADER, build->source, log,
               LOG_BYTES) &&
        (!build->vertex || attach(gl, name, GL_VERTEX_SHADER, build->vertex, log, LOG_BYTES))) {
        gl->ProgramParameteri(name, GL_PROGRAM_BINARY_RETRIEVABLE_HINT, GL_TRUE);
        gl->LinkProgram(name);
        gl->GetProgramInfoLog(name, LOG_BYTES, NULL, log);
    }
    drop_warnings(log);
    pxf_status status = pxf_gl_check(gl, "build a program", error);
    if (status == PXF_OK && !is_linked(gl, name))
        status = pxf_fail_lines(error, PXF_ERROR_KERNEL, "%s", log);
    free(log);
    return status;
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
