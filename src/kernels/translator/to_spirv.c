/* The only code that knows the compiler, whose HLSL front end is deprecated. */
#include "kernels/translator/translator.h"

#include <shaderc/shaderc.h>
#include <spirv.h>
#include <string.h>

enum { HEADER_WORDS = 5 };

/* glslang gives fmod and % the sign of the divisor, and HLSL that of the dividend. */
static void mend_remainders(uint32_t *words, size_t count)
{
    for (size_t at = HEADER_WORDS; at < count && words[at] >> SpvWordCountShift;
         at += words[at] >> SpvWordCountShift) {
        uint32_t operation = words[at] & SpvOpCodeMask, length = words[at] & ~SpvOpCodeMask;
        if (operation == SpvOpFMod || operation == SpvOpSMod)
            words[at] = length | (operation == SpvOpFMod ? SpvOpFRem : SpvOpSRem);
    }
}

static shaderc_compilation_result_t compile(const char *source, const char *entry,
                                            bool only_preprocess)
{
    shaderc_compiler_t compiler = shaderc_compiler_initialize();
    shaderc_compile_options_t options = shaderc_compile_options_initialize();
    shaderc_compilation_result_t result = NULL;
    if (compiler && options) {
        shaderc_compile_options_set_source_language(options, entry ? shaderc_source_language_hlsl
                                                                   : shaderc_source_language_glsl);
        shaderc_compile_options_set_auto_bind_uniforms(options, true);
        shaderc_compile_options_set_suppress_warnings(options);
        if (only_preprocess) /* or VULKAN would be defined */
            shaderc_compile_options_set_target_env(options, shaderc_target_env_opengl,
                                                   shaderc_env_version_opengl_4_5);
        result = (only_preprocess ? shaderc_compile_into_preprocessed_text
                                  : shaderc_compile_into_spv)(compiler, source, strlen(source),
                                                              shaderc_compute_shader, "source",
                                                              entry ? entry : "main", options);
    }
    shaderc_compile_options_release(options);
    shaderc_compiler_release(compiler);
    return result;
}

static pxf_status take_result(shaderc_compilation_result_t result, const char *hlsl_entry,
                              pxf_text *output, pxf_error *error)
{
    if (!result)
        return pxf_fail_memory(error, "a shader compiler");
    const char *log = shaderc_result_get_error_message(result);
    pxf_status status = PXF_OK;
    if (shaderc_result_get_compilation_status(result) == shaderc_compilation_status_success)
        pxf_text_append(output, shaderc_result_get_bytes(result),
                        shaderc_result_get_length(result));
    else if (log[0] || !hlsl_entry)
        status = pxf_fail_lines(error, PXF_ERROR_KERNEL, "%s", log);
    else /* The compiler only warns of this, and then fails on the empty module. */
        status = pxf_fail(error, PXF_ERROR_KERNEL, "the function %s is not defined", hlsl_entry);
    shaderc_result_release(result);
    return output->failed ? pxf_fail_memory(error, "a shader") : status;
}

pxf_status pxf_to_spirv(const char *source, const char *hlsl_entry, pxf_text *spirv,
                        pxf_error *error)
{
    PXF_TRY(take_result(compile(source, hlsl_entry, false), hlsl_entry, spirv, error));
    if (hlsl_entry)
        mend_remainders((uint32_t *)spirv->data, spirv->length / sizeof(uint32_t));
    return PXF_OK;
}

pxf_status pxf_preprocess_1(const char *source, const char *hlsl_entry, pxf_text *glsl,
                            pxf_error *error)
{
    return take_result(compile(source, hlsl_entry, true), hlsl_entry, glsl, error);
}

pxf_status pxf_translate_1(const char *source, const char *hlsl_entry, pxf_text *glsl,
                           pxf_error *error)
{
    pxf_text spirv = {0};
    pxf_status status = pxf_to_spirv(source, hlsl_entry, &spirv, error);
    if (status == PXF_OK)
        status = pxf_from_spirv(&spirv, hlsl_entry != NULL, glsl, error);
    pxf_text_free(&spirv);
    return status;
}
