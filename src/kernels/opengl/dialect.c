/* Building and dispatching compute shaders. */
#include "kernels/opengl/opengl_kernel.h"

#include <string.h>

/* The bindings that a dispatch has given out. A program may be shared, so it gets them each time.
 */
typedef struct binder {
    const pxf_gl *gl;
    pxf_gl_kernel *native;
    GLuint program;
    GLuint images, textures, uniform_blocks, storage_blocks;
} binder;

static int32_t newest_glsl(const pxf_gl *gl)
{
    GLint minor = 0;
    gl->GetIntegerv(GL_MINOR_VERSION, &minor);
    return 400 + 10 * minor;
}

static pxf_status build_text(pxf_entry *entry, const char *glsl, pxf_gpu_program **program,
                             pxf_error *error)
{
    pxf_compilation build = {.source = glsl, .label = entry->label, .reflect = pxf_gl_reflect};
    return pxf_queue_build(entry->queue, &build, program, error);
}

/* Allowing splits shifts columns, so the log comes from the text as it was before. */
static void explain(pxf_entry *entry, const char *unsplit, pxf_error *error)
{
    pxf_error plain;
    pxf_gpu_program *program = NULL;
    if (build_text(entry, unsplit, &program, &plain) == PXF_ERROR_KERNEL)
        *error = plain;
    pxf_program_release(program);
    pxf_source_explain(entry->source, 0, error);
}

static pxf_status compile(pxf_entry *entry, const pxf_gl_kernel *native, pxf_error *error)
{
    const char *unsplit = native->glsl;
    pxf_glsl_allow_splits(entry);
    if (!native->glsl || entry->arena.failed)
        return pxf_fail_memory(error, entry->label);
    pxf_status status = build_text(entry, native->glsl, &entry->program, error);
    if (status == PXF_ERROR_KERNEL && native->translated)
        pxf_error_prefix(error, "%s: %s refuses its translation to GLSL", entry->label,
                         entry->info.device->name);
    else if (status == PXF_ERROR_KERNEL && error)
        explain(entry, unsplit, error);
    return status;
}

static bool is_texture(const pxf_variable *variable)
{
    return variable->info.kind == PXF_VARIABLE_IMAGE || variable->info.kind == PXF_VARIABLE_VOLUME;
}

static pxf_status check_bindings(const pxf_entry *entry, pxf_error *error)
{
    int32_t images = 0, textures = 0, buffers = 0, highest_counter = 0;
    for (int32_t i = 0; i < entry->variable_count; i++) {
        const pxf_variable *variable = &entry->variables[i];
        images += is_texture(variable) && !variable->sampling_count;
        textures += variable->sampling_count;
        buffers += variable->info.kind == PXF_VARIABLE_BUFFER;
    }
    for (int32_t i = 0; i < entry->block_count; i++) {
        const pxf_value_block *block = &entry->blocks[i];
        buffers += block->kind != PXF_BY_VALUE;
        if (block->kind == PXF_COUNTER_BLOCK)
            highest_counter = PXF_MAX(highest_counter, block->place + 1);
    }
    if (PXF_MAX(PXF_MAX(images, textures), PXF_MAX(buffers, highest_counter)) <= PXF_GL_BINDINGS)
        return PXF_OK;
    return pxf_fail(error, PXF_ERROR_LIMIT,
                    "%s: a kernel may have %d images, %d textures and %d blocks and buffers",
                    entry->label, PXF_GL_BINDINGS, PXF_GL_BINDINGS, PXF_GL_BINDINGS);
}

static pxf_status build(pxf_entry *entry, const char *name, const int32_t group[3],
                        pxf_error *error)
{
    const pxf_gl *gl = pxf_gl_of(entry->queue);
    pxf_gl_kernel *native = entry->native = pxf_arena_alloc(&entry->arena, 1, sizeof *native);
    if (!native)
        return pxf_fail_memory(error, entry->label);
    PXF_TRY(entry->source->language == PXF_HLSL
                ? pxf_hlsl_prepare(entry, name, group, error)
                : pxf_glsl_prepare(entry, name, group, newest_glsl(gl), error));
    pxf_status status = compile(entry, native, error);
    /* GLSL for Vulkan cannot always be told from OpenGL's, so try translating what the driver
     * refused. If that fails too, report the driver's first error. */
    if (status == PXF_ERROR_KERNEL && !native->translated &&
        pxf_glsl_translate(entry, group, NULL) == PXF_OK && compile(entry, native, NULL) == PXF_OK)
        status = PXF_OK;
    PXF_TRY(status);
    GLuint program = entry->program->handle.name;
    gl->GetProgramiv(program, GL_COMPUTE_WORK_GROUP_SIZE, entry->info.group);
    entry->flat &= entry->info.group[1] == 1;
    for (int32_t i = 0; i < PXF_SPLIT_UNIFORMS; i++)
        native->split[i] = gl->GetUniformLocation(program, pxf_split_uniforms[i]);
    pxf_glsl_expand_macros(entry);
    native->tokens = pxf_glsl_own_tokens(entry, native->tokens, "main");
    PXF_TRY(pxf_gl_read_variables(entry, error));
    return check_bindings(entry, error);
}

static void release(pxf_entry *entry)
{
    const pxf_gl_kernel *native = entry->native;
    if (native)
        pxf_gl_of(entry->queue)->DeleteSamplers(PXF_GL_BINDINGS, native->samplers);
}

static uint32_t format(const pxf_variable *variable, const pxf_image *shape)
{
    return variable->format ? variable->format : pxf_gl_format_for(shape, variable->integer);
}

/* A shader reads zeros from an incomplete texture: one whose filter needs mipmaps that it lacks,
 * as a new texture's does by default. */
static bool serves(const pxf_queue *queue, const pxf_memory *texture)
{
    if (!texture->adopted)
        return true;
    const pxf_gl *gl = pxf_gl_of(queue);
    GLint immutable = 0, filter = 0, base = 0;
    gl->GetTextureParameteriv(texture->handle.name, GL_TEXTURE_IMMUTABLE_FORMAT, &immutable);
    gl->GetTextureParameteriv(texture->handle.name, GL_TEXTURE_MIN_FILTER, &filter);
    gl->GetTextureParameteriv(texture->handle.name, GL_TEXTURE_BASE_LEVEL, &base);
    return base == 0 && (immutable || filter == GL_NEAREST || filter == GL_LINEAR);
}

static GLuint create_sampler(const pxf_gl *gl, pxf_sampling own, pxf_sampling chosen, bool integer)
{
    static const GLint addresses[] = {[PXF_ADDRESS_CLAMP] = GL_CLAMP_TO_EDGE,
                                      [PXF_ADDRESS_REPEAT] = GL_REPEAT,
                                      [PXF_ADDRESS_MIRROR] = GL_MIRRORED_REPEAT,
                                      [PXF_ADDRESS_BORDER] = GL_CLAMP_TO_BORDER};
    bool linear = !integer && (chosen.filter ? chosen.filter : own.filter) == PXF_FILTER_LINEAR;
    GLint address = addresses[chosen.address ? chosen.address : own.address];
    GLuint sampler = 0;
    gl->CreateSamplers(1, &sampler);
    gl->SamplerParameteri(sampler, GL_TEXTURE_MIN_FILTER, linear ? GL_LINEAR : GL_NEAREST);
    gl->SamplerParameteri(sampler, GL_TEXTURE_MAG_FILTER, linear ? GL_LINEAR : GL_NEAREST);
    gl->SamplerParameteri(sampler, GL_TEXTURE_WRAP_S, address);
    gl->SamplerParameteri(sampler, GL_TEXTURE_WRAP_T, address);
    gl->SamplerParameteri(sampler, GL_TEXTURE_WRAP_R, address);
    return sampler;
}

static void bind_image(binder *to, const pxf_variable *image, const pxf_memory *texture,
                       pxf_sampling chosen)
{
    const pxf_gl *gl = to->gl;
    const bool volume = image->info.kind == PXF_VARIABLE_VOLUME;
    for (int32_t i = 0; i < image->sampling_count; i++) {
        GLuint *sampler = &to->native->samplers[to->textures];
        if (!*sampler)
            *sampler = create_sampler(gl, image->samplings[i], chosen, image->integer);
        gl->Uniform1iv(image->locations[i], 1, &(GLint){(GLint)to->textures});
        gl->ActiveTexture(GL_TEXTURE0 + to->textures);
        gl->BindTexture(volume ? GL_TEXTURE_3D : GL_TEXTURE_2D, texture->handle.name);
        gl->BindSampler(to->textures++, *sampler);
    }
    if (image->sampling_count)
        return;
    gl->Uniform1iv(image->place, 1, &(GLint){(GLint)to->images});
    gl->BindImageTexture(to->images++, texture->handle.name, 0, volume, 0, GL_READ_WRITE,
                         texture->format);
}

static void bind_storage(binder *to, int32_t block, const pxf_memory *buffer, size_t bytes)
{
    to->gl->ShaderStorageBlockBinding(to->program, (GLuint)block, to->storage_blocks);
    to->gl->BindBufferRange(GL_SHADER_STORAGE_BUFFER, to->storage_blocks++, buffer->handle.name, 0,
                            (GLsizeiptr)pxf_round_up(bytes, 4));
}

static void bind_block(binder *to, const pxf_value_block *block)
{
    const pxf_memory *memory = block->bound;
    if (block->kind == PXF_STORAGE_BLOCK) {
        bind_storage(to, block->place, memory, memory->bytes);
    } else if (block->kind == PXF_CONSTANT_BLOCK) {
        to->gl->UniformBlockBinding(to->program, (GLuint)block->place, to->uniform_blocks);
        to->gl->BindBufferBase(GL_UNIFORM_BUFFER, to->uniform_blocks++, memory->handle.name);
    } else if (block->kind == PXF_COUNTER_BLOCK) {
        to->gl->BindBufferBase(GL_ATOMIC_COUNTER_BUFFER, (GLuint)block->place, memory->handle.name);
    }
}

static void bind_all(binder *to, const pxf_entry *entry, const pxf_launch *launch)
{
    to->gl->UseProgram(to->program);
    for (int32_t i = 0; i < entry->variable_count; i++) {
        const pxf_variable *variable = &entry->variables[i];
        if (is_texture(variable))
            bind_image(to, variable, entry->bound[i], launch->sampling);
        else if (variable->info.kind == PXF_VARIABLE_BUFFER)
            bind_storage(to, variable->place, entry->bound[i], variable->bytes_in_use);
        else if (entry->blocks[variable->block].kind == PXF_BY_VALUE)
            pxf_gl_set_uniform(to->gl, variable->place, &variable->numbers,
                               entry->blocks[variable->block].data);
    }
    for (int32_t i = 0; i < entry->block_count; i++)
        bind_block(to, &entry->blocks[i]);
}

/* A grid of groups, whose layers lie along `axis`. */
typedef struct group_grid {
    const binder *to;
    const int32_t *group;
    GLuint all[3];
    int32_t axis;
} group_grid;

static void dispatch_part(const group_grid *grid, const GLuint first[3], const GLuint end[3])
{
    const pxf_gl *gl = grid->to->gl;
    const GLint *uniforms = grid->to->native->split;
    GLuint item[3], count[3];
    for (int32_t axis = 0; axis < 3; axis++) {
        item[axis] = first[axis] * (GLuint)grid->group[axis];
        count[axis] = PXF_MIN(end[axis] - first[axis], (GLuint)gl->max_groups[axis]);
    }
    gl->Uniform3uiv(uniforms[PXF_FIRST_ITEM], 1, item);
    gl->Uniform3uiv(uniforms[PXF_FIRST_GROUP], 1, first);
    gl->Uniform3uiv(uniforms[PXF_ALL_GROUPS], 1, grid->all);
    gl->DispatchCompute(count[0], count[1], count[2]);
}

static pxf_status dispatch_layers(void *context, int64_t first, int64_t count, pxf_error *error)
{
    const group_grid *grid = context;
    const pxf_gl *gl = grid->to->gl;
    GLuint start[3] = {0}, end[3] = {grid->all[0], grid->all[1], grid->all[2]}, at[3];
    start[grid->axis] = (GLuint)first;
    end[grid->axis] = (GLuint)(first + count);
    for (at[2] = start[2]; at[2] < end[2]; at[2] += (GLuint)gl->max_groups[2])
        for (at[1] = start[1]; at[1] < end[1]; at[1] += (GLuint)gl->max_groups[1])
            for (at[0] = start[0]; at[0] < end[0]; at[0] += (GLuint)gl->max_groups[0])
                dispatch_part(grid, at, end);
    gl->MemoryBarrier(GL_ALL_BARRIER_BITS);
    return pxf_gl_check(gl, "run the kernel", error);
}

static pxf_status dispatch(pxf_entry *entry, pxf_queue *queue, const pxf_launch *launch,
                           pxf_grid grid, pxf_error *error)
{
    const int32_t *group = entry->info.group;
    binder to = {
        .gl = pxf_gl_of(queue), .native = entry->native, .program = entry->program->handle.name};
    group_grid groups = {.to = &to, .group = group};
    double items = 1;
    for (int32_t axis = 0; axis < 3; axis++) {
        groups.all[axis] = (GLuint)(launch->groups[0] ? launch->groups[axis]
                                                      : (grid.items[axis] - 1) / group[axis] + 1);
        groups.axis = groups.all[axis] > 1 ? axis : groups.axis;
        items *= (double)groups.all[axis] * group[axis];
    }
    bind_all(&to, entry, launch);
    const GLuint count = groups.all[groups.axis];
    return pxf_pace_run(&entry->pace, queue,
                        &(pxf_layers){count, items / count, dispatch_layers, &groups}, error);
}

const pxf_kernel_dialect pxf_opengl_kernels = {
    .build = build, .release = release, .format = format, .serves = serves, .dispatch = dispatch};
