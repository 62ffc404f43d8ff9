/* Buffers and textures, and copies between them. */
#include "gpu/opengl/opengl.h"

#include <string.h>

/* The three formats of one kind of sample. */
#define FAMILY(suffix, SUFFIX, type, kind)                                                         \
    {"r" suffix, GL_R##SUFFIX, 1, type, kind}, {"rg" suffix, GL_RG##SUFFIX, 2, type, kind},        \
    {                                                                                              \
        "rgba" suffix, GL_RGBA##SUFFIX, 4, type, kind                                              \
    }

/* A shape's own format is the first that matches it. */
static const pxf_gl_format formats[] = {
    FAMILY("8", 8, PXF_U8, PXF_GL_REAL),
    FAMILY("16", 16, PXF_U16, PXF_GL_REAL),
    FAMILY("32f", 32F, PXF_F32, PXF_GL_REAL),
    FAMILY("16f", 16F, PXF_F32, PXF_GL_REAL),
    FAMILY("8_snorm", 8_SNORM, PXF_F32, PXF_GL_REAL),
    FAMILY("16_snorm", 16_SNORM, PXF_F32, PXF_GL_REAL),
    FAMILY("8ui", 8UI, PXF_U8, PXF_GL_UNSIGNED),
    FAMILY("16ui", 16UI, PXF_U16, PXF_GL_UNSIGNED),
    FAMILY("32ui", 32UI, PXF_U8, PXF_GL_UNSIGNED),
    FAMILY("8i", 8I, PXF_U8, PXF_GL_SIGNED),
    FAMILY("16i", 16I, PXF_U8, PXF_GL_UNSIGNED),
    FAMILY("32i", 32I, PXF_U8, PXF_GL_UNSIGNED),
    {"rgb10_a2", GL_RGB10_A2, 4, PXF_U16, PXF_GL_REAL},
    {"r11f_g11f_b10f", GL_R11F_G11F_B10F, 4, PXF_F32, PXF_GL_REAL},
    {NULL, GL_RGBA, 4, PXF_U8, PXF_GL_REAL},
    {NULL, GL_SRGB8_ALPHA8, 4, PXF_U8, PXF_GL_REAL},
    {NULL, GL_RED, 1, PXF_U8, PXF_GL_REAL},
    {NULL, GL_RGB, 3, PXF_U8, PXF_GL_REAL},
    {NULL, GL_RGB8, 3, PXF_U8, PXF_GL_REAL},
    {NULL, GL_SRGB8, 3, PXF_U8, PXF_GL_REAL},
    {NULL, GL_RGB16, 3, PXF_U16, PXF_GL_REAL},
    {NULL, GL_RGB16F, 3, PXF_F32, PXF_GL_REAL},
    {NULL, GL_RGB32F, 3, PXF_F32, PXF_GL_REAL},
};

const pxf_gl_format *pxf_gl_format_of(GLenum internal)
{
    for (size_t i = 0; i < PXF_COUNT(formats); i++)
        if (formats[i].internal == internal)
            return &formats[i];
    return NULL;
}

const pxf_gl_format *pxf_gl_format_named(const char *name)
{
    for (size_t i = 0; i < PXF_COUNT(formats); i++)
        if (formats[i].name && strcmp(formats[i].name, name) == 0)
            return &formats[i];
    return NULL;
}

GLenum pxf_gl_format_for(const pxf_image *shape, bool integer)
{
    for (size_t i = 0; i < PXF_COUNT(formats); i++)
        if (formats[i].type == shape->type && formats[i].samples == pxf_texel_samples(shape) &&
            (formats[i].kind != PXF_GL_REAL) == integer)
            return formats[i].internal;
    return GL_NONE;
}

/* How a texture's pixels are named to the calls that transfer them. */
typedef struct transfer {
    GLenum format, type;
} transfer;

static transfer transfer_of(const pxf_memory *texture)
{
    static const GLenum real[] = {[1] = GL_RED, GL_RG, GL_RGB, GL_RGBA};
    static const GLenum whole[] = {
        [1] = GL_RED_INTEGER, GL_RG_INTEGER, GL_RGB_INTEGER, GL_RGBA_INTEGER};
    static const GLenum types[] = {
        [PXF_U8] = GL_UNSIGNED_BYTE, [PXF_U16] = GL_UNSIGNED_SHORT, [PXF_F32] = GL_FLOAT};
    const pxf_gl_format *format = pxf_gl_format_of(texture->format);
    int32_t samples = pxf_texel_samples(&texture->shape);
    return (transfer){(format->kind == PXF_GL_REAL ? real : whole)[samples],
                      format->kind == PXF_GL_SIGNED ? GL_BYTE : types[texture->shape.type]};
}

static void create_texture(const pxf_gl *gl, pxf_memory *memory)
{
    if (!memory->format)
        memory->format = pxf_gl_format_for(&memory->shape, false);
    gl->CreateTextures(GL_TEXTURE_2D, 1, &memory->handle.name);
    GLuint name = memory->handle.name;
    gl->TextureStorage2D(name, 1, memory->format, memory->shape.width, memory->shape.height);
    /* With the default filters an integer texture is incomplete. */
    gl->TextureParameteri(name, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    gl->TextureParameteri(name, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
}

static void create_buffer(const pxf_gl *gl, pxf_memory *memory)
{
    const GLbitfield mapped =
        GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    bool pinned = memory->kind == PXF_MEMORY_PINNED;
    GLsizeiptr bytes = (GLsizeiptr)memory->bytes;
    gl->CreateBuffers(1, &memory->handle.name);
    gl->NamedBufferStorage(memory->handle.name, bytes, NULL,
                           pinned ? mapped | GL_CLIENT_STORAGE_BIT : 0);
    if (pinned)
        memory->host = gl->MapNamedBufferRange(memory->handle.name, 0, bytes, mapped);
}

pxf_status pxf_gl_create_memory(pxf_queue *queue, pxf_memory *memory, pxf_error *error)
{
    const pxf_gl *gl = pxf_gl_of(queue);
    bool texture = memory->kind == PXF_MEMORY_TEXTURE;
    (texture ? create_texture : create_buffer)(gl, memory);
    pxf_status status = pxf_gl_check(gl, texture ? "create a texture" : "create a buffer", error);
    if (status == PXF_OK && memory->kind == PXF_MEMORY_BUFFER && queue->gpu->limits.addresses) {
        gl->MakeResident(memory->handle.name, GL_READ_WRITE);
        gl->GetAddress(memory->handle.name, GL_BUFFER_GPU_ADDRESS_NV, &memory->address);
        status = pxf_gl_check(gl, "place a buffer", error);
    }
    if (status != PXF_OK)
        pxf_gl_destroy_memory(queue, memory);
    return status;
}

pxf_status pxf_gl_create_volume(pxf_queue *queue, pxf_memory *memory, const float *texels,
                                pxf_error *error)
{
    const pxf_gl *gl = pxf_gl_of(queue);
    const GLsizei side = memory->shape.width;
    memory->format = memory->format ? memory->format : GL_RGBA32F;
    gl->CreateTextures(GL_TEXTURE_3D, 1, &memory->handle.name);
    gl->TextureStorage3D(memory->handle.name, 1, memory->format, side, side, side);
    gl->BindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    gl->PixelStorei(GL_UNPACK_ROW_LENGTH, 0);
    gl->TextureSubImage3D(memory->handle.name, 0, 0, 0, 0, side, side, side, GL_RGBA, GL_FLOAT,
                          texels);
    pxf_status status = pxf_gl_check(gl, "create a 3-D texture", error);
    if (status != PXF_OK)
        pxf_gl_destroy_memory(queue, memory);
    return status;
}

pxf_status pxf_gl_adopt_memory(pxf_queue *queue, pxf_memory *memory, pxf_error *error)
{
    static const pxf_layout layouts[] = {PXF_GRAY, PXF_GRAY_ALPHA, PXF_RGB, PXF_RGBA};
    const pxf_gl *gl = pxf_gl_of(queue);
    GLuint name = memory->handle.name;
    GLint width = 0, height = 0, internal = 0;
    if (gl->IsTexture(name)) {
        /* Fails for a texture of another target. */
        gl->BindTexture(GL_TEXTURE_2D, name);
        gl->GetTextureLevelParameteriv(name, 0, GL_TEXTURE_WIDTH, &width);
        gl->GetTextureLevelParameteriv(name, 0, GL_TEXTURE_HEIGHT, &height);
        gl->GetTextureLevelParameteriv(name, 0, GL_TEXTURE_INTERNAL_FORMAT, &internal);
    }
    if (pxf_gl_check(gl, "", NULL) != PXF_OK || width < 1 || height < 1)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "%u is not a GL_TEXTURE_2D of the device's context that has pixels", name);
    const pxf_gl_format *format = pxf_gl_format_of((GLenum)internal);
    if (!format || format->kind != PXF_GL_REAL)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "texture %u has the format 0x%04x, and one of normalised or floating-point "
                        "colours is needed",
                        name, (unsigned)internal);
    memory->kind = PXF_MEMORY_TEXTURE;
    memory->format = format->internal;
    memory->shape = (pxf_image){.width = width,
                                .height = height,
                                .type = format->type,
                                .layout = layouts[format->samples - 1]};
    return PXF_OK;
}

void pxf_gl_destroy_memory(pxf_queue *queue, pxf_memory *memory)
{
    const pxf_gl *gl = pxf_gl_of(queue);
    if (!memory->adopted)
        (pxf_memory_is_texture(memory) ? gl->DeleteTextures
                                       : gl->DeleteBuffers)(1, &memory->handle.name);
}

static void copy_pixels(pxf_queue *queue, const pxf_copy_region *buffer,
                        const pxf_copy_region *texture, pxf_extent extent, bool to_texture)
{
    const pxf_gl *gl = pxf_gl_of(queue);
    if (pxf_gl_copy_by_shader(queue, buffer, texture, extent, to_texture))
        return;
    transfer as = transfer_of(texture->memory);
    GLenum target = to_texture ? GL_PIXEL_UNPACK_BUFFER : GL_PIXEL_PACK_BUFFER;
    GLuint name = texture->memory->handle.name;
    void *offset = (void *)buffer->offset; /* NOLINT(performance-no-int-to-ptr): OpenGL's way */
    gl->BindBuffer(target, buffer->memory->handle.name);
    gl->PixelStorei(to_texture ? GL_UNPACK_ROW_LENGTH : GL_PACK_ROW_LENGTH,
                    (GLint)(buffer->stride / (extent.row_bytes / (size_t)extent.width)));
    if (to_texture)
        gl->TextureSubImage2D(name, 0, texture->x, texture->y, extent.width, extent.rows, as.format,
                              as.type, offset);
    else
        gl->GetTextureSubImage(name, 0, texture->x, texture->y, 0, extent.width, extent.rows, 1,
                               as.format, as.type, INT32_MAX, offset);
    gl->BindBuffer(target, 0);
}

pxf_status pxf_gl_copy(pxf_queue *queue, const pxf_copy_region *from, const pxf_copy_region *to,
                       pxf_extent extent, void **fence, pxf_error *error)
{
    const pxf_gl *gl = pxf_gl_of(queue);
    GLuint source = from->memory->handle.name, target = to->memory->handle.name;
    bool from_texture = pxf_memory_is_texture(from->memory);
    bool to_texture = pxf_memory_is_texture(to->memory);
    if (from_texture && to_texture)
        gl->CopyImageSubData(source, GL_TEXTURE_2D, 0, from->x, from->y, 0, target, GL_TEXTURE_2D,
                             0, to->x, to->y, 0, extent.width, extent.rows, 1);
    else if (from_texture || to_texture)
        copy_pixels(queue, to_texture ? from : to, to_texture ? to : from, extent, to_texture);
    else
        for (size_t row = 0; row < (size_t)extent.rows; row++)
            gl->CopyNamedBufferSubData(
                source, target, (GLintptr)(from->offset + row * from->stride),
                (GLintptr)(to->offset + row * to->stride), (GLsizeiptr)extent.row_bytes);
    PXF_TRY(pxf_gl_check(gl, "copy pixels", error));
    if (fence) {
        *fence = gl->FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
        gl->Flush();
    }
    return PXF_OK;
}

pxf_status pxf_gl_read_words(pxf_queue *queue, pxf_memory *texture, int32_t *words, bool *is_signed,
                             pxf_error *error)
{
    const pxf_gl *gl = pxf_gl_of(queue);
    GLint type = 0;
    gl->GetTextureLevelParameteriv(texture->handle.name, 0, GL_TEXTURE_RED_TYPE, &type);
    *is_signed = type == GL_INT;
    gl->BindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    gl->PixelStorei(GL_PACK_ROW_LENGTH, 0);
    gl->GetTextureSubImage(texture->handle.name, 0, 0, 0, 0, texture->shape.width,
                           texture->shape.height, 1, transfer_of(texture).format,
                           *is_signed ? GL_INT : GL_UNSIGNED_INT, INT32_MAX, words);
    return pxf_gl_check(gl, "read a texture", error);
}

pxf_status pxf_gl_zero(pxf_queue *queue, pxf_memory *memory, size_t size, pxf_error *error)
{
    const pxf_gl *gl = pxf_gl_of(queue);
    if (pxf_memory_is_texture(memory)) {
        transfer as = transfer_of(memory);
        gl->ClearTexImage(memory->handle.name, 0, as.format, as.type, NULL);
    } else {
        gl->ClearNamedBufferSubData(memory->handle.name, size % 4 ? GL_R8UI : GL_R32UI, 0,
                                    (GLsizeiptr)size, GL_RED_INTEGER, GL_UNSIGNED_INT, NULL);
    }
    return pxf_gl_check(gl, "clear memory", error);
}
