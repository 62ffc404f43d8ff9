/* Compiles passes, and finds their uniforms. */
#include "shaders/glsl.h"
#include "shaders/opengl/runner.h"

#include <string.h>

static const char *const OWN_UNIFORMS[PXF_GL_OWN_UNIFORMS] = {
    "pxf_target_size", "pxf_sizes",       "pxf_offsets",   "pxf_channels",
    "pxf_target",      "pxf_first_group", "pxf_all_groups"};

void pxf_gl_pass_free(pxf_gl_pass *pass)
{
    pxf_program_release(pass->program);
    pxf_arena_free(&pass->arena);
    *pass = (pxf_gl_pass){0};
}

static void read_uniform(const pxf_shader *shader, const pxf_shader_pass *described,
                         const pxf_gl *gl, GLuint index, pxf_gl_pass *pass)
{
    static const GLenum properties[] = {GL_TYPE, GL_LOCATION, GL_ARRAY_SIZE};
    const GLuint program = pass->program->handle.name;
    char spelled[1024] = "";
    GLint found[3] = {0};
    gl->GetProgramResourceiv(program, GL_UNIFORM, index, 3, properties, 3, NULL, found);
    gl->GetProgramResourceName(program, GL_UNIFORM, index, sizeof spelled, NULL, spelled);
    spelled[strcspn(spelled, "[")] = 0;
    const char *name =
        spelled + (strncmp(spelled, PXF_RENAMED, strlen(PXF_RENAMED)) ? 0 : strlen(PXF_RENAMED));
    for (int32_t i = 0; i < described->binding_count; i++)
        if (strcmp(described->bindings[i].name, name) == 0)
            pass->samplers[i] = found[1];
    pxf_gl_uniform uniform = {pxf_shader_find_value(shader, name), found[1],
                              pxf_gl_type((GLenum)found[0])};
    uniform.type.length = found[2];
    if (uniform.value >= 0 && uniform.type.bytes == sizeof(float) &&
        uniform.type.length * uniform.type.rows * uniform.type.columns <= PXF_MAX_SHADER_NUMBERS)
        pass->uniforms[pass->uniform_count++] = uniform;
}

static pxf_status read_uniforms(const pxf_shader *shader, const pxf_shader_pass *described,
                                const pxf_gl *gl, pxf_gl_pass *pass, pxf_error *error)
{
    const GLuint program = pass->program->handle.name;
    GLint count = 0;
    gl->GetProgramInterfaceiv(program, GL_UNIFORM, GL_ACTIVE_RESOURCES, &count);
    pass->uniforms = pxf_arena_alloc(&pass->arena, (size_t)count + 1, sizeof *pass->uniforms);
    if (!pass->uniforms)
        return pxf_fail_memory(error, shader->label);
    for (int32_t i = 0; i < PXF_GL_OWN_UNIFORMS; i++)
        pass->own[i] = gl->GetUniformLocation(program, OWN_UNIFORMS[i]);
    for (int32_t i = 0; i < PXF_MAX_SHADER_BINDINGS; i++)
        pass->samplers[i] = -1;
    for (GLint i = 0; i < count; i++)
        read_uniform(shader, described, gl, (GLuint)i, pass);
    return pxf_gl_check(gl, "describe a shader's uniforms", error);
}

static pxf_status compile(const pxf_shader *shader, const pxf_shader_pass *described,
                          pxf_queue *queue, const pxf_glsl_form *form, pxf_gl_pass *pass,
                          pxf_error *error)
{
    pxf_pass_glsl glsl;
    pxf_status status = pxf_pass_write(shader, described, form, &glsl, error);
    const pxf_compilation build = {
        .source = glsl.text, .vertex = glsl.vertex, .label = glsl.source.path};
    if (status == PXF_OK)
        status = pxf_queue_build(queue, &build, &pass->program, error);
    if (status == PXF_ERROR_KERNEL)
        pxf_source_explain(&glsl.source, 0, error);
    pass->draws = glsl.vertex != NULL;
    pass->discards = glsl.discards;
    pxf_source_free(&glsl.source);
    return status;
}

/* Only a compiler knows all that a compute shader lacks, and our leniency may have been misplaced.
 * So what is refused is tried as a draw, and then as it was written: that log is the user's. */
static pxf_status compile_somehow(const pxf_shader *shader, const pxf_shader_pass *described,
                                  pxf_queue *queue, pxf_glsl_form form, pxf_gl_pass *pass,
                                  pxf_error *error)
{
    pxf_error refusal;
    pxf_status status = compile(shader, described, queue, &form, pass, &refusal);
    if (status == PXF_ERROR_KERNEL && !pass->draws && !described->group[0]) {
        form.draws = true;
        status = compile(shader, described, queue, &form, pass, &refusal);
    }
    if (status == PXF_ERROR_KERNEL && form.is_lenient) {
        form.is_lenient = false;
        status = compile(shader, described, queue, &form, pass, &refusal);
    }
    if (status != PXF_OK && error)
        *error = refusal;
    return status;
}

static uint64_t hash_of(const pxf_shader *shader, const pxf_glsl_form *form)
{
    const uint32_t choices[] = {form->aligned, form->draws};
    uint64_t hash = pxf_hash(PXF_HASH_SEED, choices, sizeof choices);
    for (int32_t i = 0; i < shader->value_count; i++)
        if (shader->values[i].form != PXF_AS_UNIFORM)
            hash = pxf_hash(hash, &(double){pxf_shader_number(shader, form->values, i, 0)},
                            sizeof(double));
    return hash;
}

pxf_status pxf_gl_pass_prepare(pxf_shader_runner *runner, pxf_queue *queue, int32_t index,
                               uint32_t aligned, bool draws, const pxf_given_numbers *values,
                               pxf_error *error)
{
    const pxf_shader *shader = runner->shader;
    const pxf_shader_pass *described = &shader->passes[index];
    pxf_gl_pass *pass = &runner->passes[index];
    const pxf_glsl_form form = {
        .draws = draws, .is_lenient = described->is_lenient, .aligned = aligned, .values = values};
    const uint64_t hash = hash_of(shader, &form);
    if (pass->program && pass->form == hash)
        return PXF_OK;
    pxf_gl_pass_free(pass);
    pass->form = hash;
    pxf_status status = compile_somehow(shader, described, queue, form, pass, error);
    if (status == PXF_OK)
        status = read_uniforms(shader, described, pxf_gl_of(queue), pass, error);
    if (status != PXF_OK)
        pxf_gl_pass_free(pass);
    return status;
}
