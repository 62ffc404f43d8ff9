/* SPIR-V to GLSL 4.30, with a note of each name that is changed. */
#include "kernels/translator/translator.h"

#include <spirv_cross_c.h>
#include <stdio.h>
#include <string.h>

typedef struct renaming {
    spvc_compiler compiler;
    pxf_text notes;
    int32_t count;
    char name[32];
} renaming;

static const char *next_name(renaming *names, const char *original, const char *sampler)
{
    snprintf(names->name, sizeof names->name, PXF_SAFE_NAME "%d", names->count++);
    pxf_text_printf(&names->notes, PXF_NAME_NOTE "%s %s%s%s", names->name, original,
                    sampler ? " " : "", sampler ? sampler : "");
    return names->name;
}

static bool is_safe(const char *name)
{
    return strncmp(name, PXF_SAFE_NAME, strlen(PXF_SAFE_NAME)) == 0;
}

static void rename_id(renaming *names, SpvId id)
{
    const char *original = spvc_compiler_get_name(names->compiler, id);
    if (!is_safe(original))
        spvc_compiler_set_name(names->compiler, id, next_name(names, original, NULL));
}

static void rename_members(renaming *names, spvc_type_id id)
{
    spvc_type type = spvc_compiler_get_type_handle(names->compiler, id);
    spvc_type_id base = spvc_type_get_base_type_id(type);
    for (unsigned i = 0; i < spvc_type_get_num_member_types(type); i++) {
        const char *original = spvc_compiler_get_member_name(names->compiler, base, i);
        if (is_safe(original))
            continue;
        /* HLSL's buffers have one member, "@data", which the source never names. */
        spvc_compiler_set_member_name(names->compiler, base, i,
                                      next_name(names, original[0] == '@' ? "" : original, NULL));
        rename_members(names, spvc_type_get_member_type(type, i));
    }
}

/* Bindings are given out when the program runs. */
static void rename_resources(renaming *names, spvc_resources resources, spvc_resource_type kind)
{
    const spvc_reflected_resource *list = NULL;
    size_t count = 0;
    spvc_resources_get_resource_list_for_type(resources, kind, &list, &count);
    for (size_t i = 0; i < count; i++) {
        spvc_compiler_unset_decoration(names->compiler, list[i].id, SpvDecorationDescriptorSet);
        spvc_compiler_unset_decoration(names->compiler, list[i].id, SpvDecorationBinding);
        rename_id(names, list[i].id);
        spvc_type type = spvc_compiler_get_type_handle(names->compiler, list[i].base_type_id);
        if (spvc_type_get_basetype(type) != SPVC_BASETYPE_STRUCT)
            continue;
        rename_id(names, list[i].base_type_id);
        rename_members(names, list[i].base_type_id);
    }
}

/* OpenGL has no texture without a sampler, so each pair in use becomes one uniform. */
static bool combine_samplers(renaming *names)
{
    spvc_compiler compiler = names->compiler;
    spvc_variable_id dummy;
    const spvc_combined_image_sampler *pairs;
    size_t count;
    if (spvc_compiler_build_dummy_sampler_for_combined_images(compiler, &dummy) ||
        spvc_compiler_build_combined_image_samplers(compiler) ||
        spvc_compiler_get_combined_image_samplers(compiler, &pairs, &count))
        return false;
    for (size_t i = 0; i < count; i++)
        spvc_compiler_set_name(compiler, pairs[i].combined_id,
                               next_name(names, spvc_compiler_get_name(compiler, pairs[i].image_id),
                                         spvc_compiler_get_name(compiler, pairs[i].sampler_id)));
    return true;
}

static bool rename_all(renaming *names)
{
    static const spvc_resource_type kinds[] = {
        SPVC_RESOURCE_TYPE_UNIFORM_BUFFER, SPVC_RESOURCE_TYPE_STORAGE_BUFFER,
        SPVC_RESOURCE_TYPE_PUSH_CONSTANT, SPVC_RESOURCE_TYPE_STORAGE_IMAGE,
        SPVC_RESOURCE_TYPE_SAMPLED_IMAGE};
    spvc_resources resources;
    if (!combine_samplers(names) ||
        spvc_compiler_create_shader_resources(names->compiler, &resources))
        return false;
    for (size_t i = 0; i < PXF_COUNT(kinds); i++)
        rename_resources(names, resources, kinds[i]);
    return true;
}

static unsigned round_up(unsigned bytes, unsigned alignment)
{
    return (bytes + alignment - 1) / alignment * alignment;
}

/* Moves a struct's members to where std430 has them. Returns its alignment, and sets its size. */
static unsigned lay_out(spvc_compiler compiler, spvc_type_id id, unsigned *size)
{
    spvc_type type = spvc_compiler_get_type_handle(compiler, id);
    unsigned alignment = 1, end = 0;
    for (unsigned i = 0; i < spvc_type_get_num_member_types(type); i++) {
        spvc_type member =
            spvc_compiler_get_type_handle(compiler, spvc_type_get_member_type(type, i));
        const unsigned rows = spvc_type_get_vector_size(member);
        unsigned own = spvc_type_get_bit_width(member) / 8 * (rows == 3 ? 4 : rows), nested = 0;
        if (spvc_type_get_basetype(member) == SPVC_BASETYPE_STRUCT)
            own = lay_out(compiler, spvc_type_get_member_type(type, i), &nested);
        else if (spvc_type_get_columns(member) > 1)
            spvc_compiler_type_struct_member_matrix_stride(compiler, type, i, &own);
        size_t bytes = 0;
        spvc_compiler_get_declared_struct_member_size(compiler, type, i, &bytes);
        own = PXF_MAX(own, 1);
        end = round_up(end, own);
        spvc_compiler_set_member_decoration(compiler, spvc_type_get_base_type_id(type), i,
                                            SpvDecorationOffset, end);
        end += PXF_MAX((unsigned)bytes, nested);
        alignment = PXF_MAX(alignment, own);
    }
    *size = round_up(end, alignment);
    return alignment;
}

/* glslang gives HLSL's buffers the strides of std430, but packs a float3 after a float, which GLSL
 * cannot. Only we see the bytes, so the members may move. */
static bool lay_out_buffers(spvc_compiler compiler)
{
    spvc_resources resources;
    const spvc_reflected_resource *list = NULL;
    size_t count = 0;
    if (spvc_compiler_create_shader_resources(compiler, &resources) ||
        spvc_resources_get_resource_list_for_type(resources, SPVC_RESOURCE_TYPE_STORAGE_BUFFER,
                                                  &list, &count))
        return false;
    for (size_t i = 0; i < count; i++)
        lay_out(compiler, list[i].base_type_id, &(unsigned){0});
    return true;
}

static bool convert(spvc_context context, const pxf_text *spirv, bool from_hlsl,
                    bool plain_uniforms, pxf_text *glsl)
{
    spvc_parsed_ir parsed;
    spvc_compiler_options options;
    renaming names = {0};
    const char *code;
    bool done =
        !spvc_context_parse_spirv(context, (const SpvId *)spirv->data,
                                  spirv->length / sizeof(SpvId), &parsed) &&
        !spvc_context_create_compiler(context, SPVC_BACKEND_GLSL, parsed,
                                      SPVC_CAPTURE_MODE_TAKE_OWNERSHIP, &names.compiler) &&
        (!from_hlsl || lay_out_buffers(names.compiler)) && rename_all(&names) &&
        !spvc_compiler_create_compiler_options(names.compiler, &options) &&
        !spvc_compiler_options_set_uint(options, SPVC_COMPILER_OPTION_GLSL_VERSION, 430) &&
        !spvc_compiler_options_set_bool(options, SPVC_COMPILER_OPTION_GLSL_ES, SPVC_FALSE) &&
        !spvc_compiler_options_set_bool(
            options, SPVC_COMPILER_OPTION_GLSL_EMIT_UNIFORM_BUFFER_AS_PLAIN_UNIFORMS,
            plain_uniforms) &&
        !spvc_compiler_install_compiler_options(names.compiler, options) &&
        !spvc_compiler_compile(names.compiler, &code);
    if (done)
        pxf_text_printf(glsl, "%s%s\n", code, pxf_text_string(&names.notes));
    glsl->failed |= names.notes.failed;
    pxf_text_free(&names.notes);
    return done;
}

pxf_status pxf_from_spirv(const pxf_text *spirv, bool from_hlsl, pxf_text *glsl, pxf_error *error)
{
    spvc_context context;
    if (spvc_context_create(&context))
        return pxf_fail_memory(error, "a shader translator");
    /* HLSL packs a float3 after a float, which no block of GLSL can. */
    pxf_status status = convert(context, spirv, from_hlsl, false, glsl) ||
                                convert(context, spirv, from_hlsl, true, glsl)
                            ? PXF_OK
                            : pxf_fail(error, PXF_ERROR_KERNEL, "OpenGL cannot express it: %s",
                                       spvc_context_get_last_error_string(context));
    spvc_context_destroy(context);
    return glsl->failed ? pxf_fail_memory(error, "a shader") : status;
}
