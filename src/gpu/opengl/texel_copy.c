/* Copies between a buffer and a texture by a compute shader. On NVIDIA's driver that is many times
 * as fast as a pixel transfer, which runs at the pace of the bus even within the device. */
#include "gpu/opengl/opengl.h"

enum { GROUP_WIDTH = 32, GROUP_HEIGHT = 8 };

static const char SOURCE[] = "#version 430\n"
                             "layout(local_size_x = %d, local_size_y = %d) in;\n"
                             "layout(std430, binding = 0) buffer Rows { %s rows[]; };\n"
                             "layout(%s, binding = 0) uniform image2D texels;\n"
                             "layout(location = 0) uniform ivec4 rectangle;\n"
                             "layout(location = 1) uniform ivec2 first_and_stride;\n"
                             "void main() {\n"
                             "    ivec2 at = ivec2(gl_GlobalInvocationID.xy);\n"
                             "    if (any(greaterThanEqual(at, rectangle.zw))) return;\n"
                             "    int i = first_and_stride.x + at.y * first_and_stride.y + at.x;\n"
                             "    at += rectangle.xy;\n"
                             "    %s;\n"
                             "}\n";

static const struct {
    GLenum texture;
    size_t bytes;
    const char *element, *qualifier, *statements[2];
} KINDS[PXF_GL_COPIED_FORMATS] = {
    {GL_RGBA32F,
     16,
     "vec4",
     "rgba32f",
     {"rows[i] = imageLoad(texels, at)", "imageStore(texels, at, rows[i])"}},
    {GL_RGBA8,
     4,
     "uint",
     "rgba8",
     {"rows[i] = packUnorm4x8(imageLoad(texels, at))",
      "imageStore(texels, at, unpackUnorm4x8(rows[i]))"}}};

static int32_t find_kind(const pxf_gpu *gpu, const pxf_copy_region *buffer,
                         const pxf_memory *texture)
{
    const pxf_gl *gl = gpu->native;
    if (!gl->copies_by_shader || texture->adopted || buffer->memory->kind != PXF_MEMORY_BUFFER ||
        buffer->memory->bytes > gpu->limits.buffer_bytes)
        return -1;
    for (int32_t i = 0; i < PXF_GL_COPIED_FORMATS; i++)
        if (texture->format == KINDS[i].texture && buffer->offset % KINDS[i].bytes == 0 &&
            buffer->stride % KINDS[i].bytes == 0)
            return i;
    return -1;
}

/* The context holds it until it closes. NULL if it does not compile. */
static const pxf_gpu_program *find_program(pxf_queue *queue, int32_t kind, bool to_texture)
{
    pxf_gpu_program **program = &((pxf_gl *)queue->gpu->native)->copiers[kind][to_texture];
    if (*program)
        return *program;
    pxf_text source = {0};
    pxf_text_printf(&source, SOURCE, GROUP_WIDTH, GROUP_HEIGHT, KINDS[kind].element,
                    KINDS[kind].qualifier, KINDS[kind].statements[to_texture]);
    pxf_queue_compile(queue, pxf_text_string(&source), "a copy of texels", program, NULL);
    pxf_text_free(&source);
    return *program;
}

bool pxf_gl_copy_by_shader(pxf_queue *queue, const pxf_copy_region *buffer,
                           const pxf_copy_region *texture, pxf_extent extent, bool to_texture)
{
    const pxf_gl *gl = pxf_gl_of(queue);
    const int32_t kind = find_kind(queue->gpu, buffer, texture->memory);
    const pxf_gpu_program *program = kind < 0 ? NULL : find_program(queue, kind, to_texture);
    if (!program)
        return false;
    const size_t bytes = KINDS[kind].bytes;
    gl->UseProgram(program->handle.name);
    gl->Uniform4iv(0, 1, (GLint[]){texture->x, texture->y, extent.width, extent.rows});
    gl->Uniform2iv(1, 1,
                   (GLint[]){(GLint)(buffer->offset / bytes), (GLint)(buffer->stride / bytes)});
    gl->BindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer->memory->handle.name);
    gl->BindImageTexture(0, texture->memory->handle.name, 0, GL_FALSE, 0, GL_READ_WRITE,
                         KINDS[kind].texture);
    gl->DispatchCompute((GLuint)((extent.width - 1) / GROUP_WIDTH + 1),
                        (GLuint)((extent.rows - 1) / GROUP_HEIGHT + 1), 1);
    gl->MemoryBarrier(GL_ALL_BARRIER_BITS);
    return true;
}
