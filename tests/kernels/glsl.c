/* Kernels in GLSL, and what all languages share. */
#include "kernels/kernels.h"

#include <string.h>

#define HEAD "#version 430\nlayout(local_size_x = 8, local_size_y = 8) in;\n"
#define IMAGES "layout(rgba32f) uniform image2D result;\nlayout(rgba32f) uniform image2D source;\n"
#define MAIN "void main() {\nivec2 at = ivec2(gl_GlobalInvocationID.xy);\n"
#define STORE(pixel) MAIN "imageStore(result, at, " pixel ");\n}\n"
#define PIXEL "imageLoad(source, at)"
#define INVERT IMAGES STORE("1.0 - " PIXEL)

/* The step that runs this text with these options. */
static const char *shader(const char *text, const char *options)
{
    kernel_file("shader.comp", text);
    return test_format("kernel('shader.comp'%s%s)", options[0] ? ", " : "", options);
}

KERNEL_TEST(the_gamma_example)
{
    kernel_device("opengl");
    kernel_example("gamma.comp");
    assert_like("kernel('gamma.comp')", "gamma(2.2)", RGBA8);
    assert_contains(kernel_log(), "groups of 1x1");
    assert_like("kernel('gamma.comp', exponent=2, group=[16, 16])", "gamma(0.5)", RGBF);
    assert_null(strstr(kernel_log(), "notice"));
}

KERNEL_TEST(images_bind_by_use)
{
    kernel_device("opengl");
    assert_like(shader(HEAD INVERT, ""), "invert", RGB8);
    assert_like(shader(HEAD INVERT, ""), "invert", RGBF);
    assert_like(shader(HEAD IMAGES STORE("imageLoad(result, at).bgra"), ""), "channels(bgr)", RGB8);
    assert_like(shader(HEAD IMAGES STORE("imageLoad(result, at) + " PIXEL), ""), "exposure(1)",
                RGBF);
    assert_like(shader(HEAD IMAGES STORE("vec4(0, 1, 0, 0)"), ""), "fill(lime)", RGB8);
    assert_fails(kernel_try(shader(HEAD "void main() {}", ""), RGB8), PXF_ERROR_KERNEL,
                 "writes no image");
    const char *two =
        HEAD IMAGES "writeonly uniform image2D second;\n" MAIN
                    "imageStore(result, at, vec4(1)); imageStore(second, at, " PIXEL ");}";
    assert_like(shader(two, ""), "fill(white)", RGB8);
    assert_like(shader(two, "output=second"), "", RGB8);
    assert_fails(kernel_try(shader(two, "output=source"), RGB8), PXF_ERROR_CHAIN,
                 "writes no image or buffer called");
}

KERNEL_TEST(skipped_pixels_are_zeros)
{
    kernel_device("opengl");
    kernel_file("copy.comp", HEAD IMAGES STORE(PIXEL));
    kernel_file("half.comp", HEAD IMAGES MAIN "if (at.x > 3) imageStore(result, at, " PIXEL ");}");
    assert_like("kernel('copy.comp', repeat=2) | kernel('half.comp')",
                "crop(4, 0) | pad(4, 0, 0, 0)", RGB8);
}

KERNEL_TEST(images_get_the_format_that_they_declare)
{
    static const char *const cases[][4] = {
        {"rgba8", "", "1.0 - " PIXEL, "invert"},     {"rgba16", "", "1.0 - " PIXEL, "invert"},
        {"rgba16f", "", "1.0 - " PIXEL, "invert"},   {"rgba8ui", "u", "255u - " PIXEL, "invert"},
        {"rgba32i", "i", "255 - " PIXEL, "invert"},  {"r32f", "", PIXEL, "gray"},
        {"rg8", "", PIXEL ".grba", "channels(gr0)"},
    };
    kernel_device("opengl");
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        const char *text =
            test_format(HEAD "layout(%s) uniform %simage2D result, source;\n" STORE("%s"),
                        cases[i][0], cases[i][1], cases[i][2]);
        assert_like(shader(text, ""), cases[i][3], RGB8);
    }
}

KERNEL_TEST(images_without_a_format_get_one)
{
    kernel_device("opengl");
    assert_like(shader(HEAD "#extension GL_EXT_shader_image_load_formatted : require\n"
                            "uniform image2D result;\n#define SLOT 1\n"
                            "layout(binding = SLOT) readonly uniform image2D source;\n" STORE(
                                PIXEL " * 4.0"),
                       ""),
                "exposure(2)", RGBF);
    assert_like(shader(HEAD "#define FORMAT r32f\nlayout(FORMAT) uniform image2D source;\n"
                            "uniform uimage2D result;\n" STORE("uvec4(255 * " PIXEL ".r + 0.5)"),
                       ""),
                "gray | channels(rgb)", RGB8);
}

KERNEL_TEST(macros_may_choose_the_format)
{
    kernel_device("opengl");
    const char *text =
        HEAD "#ifndef FORMAT\n#define FORMAT rgba8\n#endif\n"
             "#define IMAGE(name) layout(FORMAT) uniform image2D name\nIMAGE(source);\n"
             "#if SHADES > 1\nlayout(rgba32f) uniform image2D result;\n#else\n"
             "layout(r32f) uniform image2D result;\n#endif\n" STORE(PIXEL);
    assert_like(shader(text, "define='SHADES=3'"), "", RGB8);
    assert_like(shader(text, "define='SHADES=1'"), "channels(r)", RGB8);
    assert_like(shader(text, "define=['SHADES=1', 'FORMAT=r16']"), "gray", RGB8);
    assert_null(strstr(kernel_log(), "notice"));
}

KERNEL_TEST(alpha_never_depends_on_pixels)
{
    kernel_device("opengl");
    const char *text = HEAD IMAGES STORE("vec4(" PIXEL ".rgb, 0)");
    assert_like(shader(text, ""), "", RGB8);
    assert_like(shader(text, ""), "channels(rgb0)", RGBA8);
    assert_like(shader(text, "alpha=keep"), "channels(rgb0)", RGB8);
    assert_like(shader(text, "alpha=drop"), "channels(rgb)", RGBA8);
    assert_like(shader(text, "alpha=input"), "", RGBA8);
    assert_fails(kernel_try(shader(text, "alpha=input, size=[2, 2]"), RGBA8), PXF_ERROR_CHAIN,
                 "another size");
}

KERNEL_TEST(row_zero_is_the_top)
{
    kernel_device("opengl");
    const char *text = HEAD IMAGES STORE("vec4(at.y, " PIXEL ".gb, 1)");
    assert_like(shader(text, ""), "expr('r = y')", RGBF);
    assert_like(shader(text, "flip_y=true"), "expr('r = height - 1 - y')", RGBF);
}

KERNEL_TEST(every_kind_of_value_can_be_set)
{
    kernel_device("opengl");
    const char *text = HEAD IMAGES
        "uniform mat3x2 rows;\nuniform float taps[3] = float[](1, 2, 3);\nuniform bool on = true;\n"
        "uniform vec3 tint = vec3(0.1);\nuniform float idle;\nuniform float zero = 0.0;\n"
        "struct Light { vec2 at; };\nuniform Light lights[2];\n"
        "layout(std140, binding = 20) uniform Block { float pad; layout(row_major) mat2 turn; uint "
        "counts[2]; } block;\n"
        "layout(std430, binding = 3) buffer Extra { float bias; vec2 iResolution; };\n" STORE(
            "vec4(rows * vec3(1, 10, 100) + block.turn * vec2(1, 10) + zero,"
            "(on ? taps[2] : -1.0) + tint.g + lights[1].at.y + block.counts[1] + bias + "
            "iResolution.y, 1)");
    assert_like(shader(text, ""), "expr('r = 0; g = 0; b = 12.1')", RGBF);
    assert_contains(kernel_log(), "so 0: rows, ");
    assert_like(
        shader(
            text,
            "rows=[[1, 2, 3], [4, 5, 6]], block.turn=[[1, 2], [3, 4]], taps=[0, 0, 5], tint=lime,"
            "lights.1.at=[0, 20], Block.counts=[0, 300], bias=4000, idle=1"),
        "expr('r = 342; g = 697; b = 4335')", RGBF);
    assert_contains(kernel_log(), "declares idle, but does not use it");
    assert_like(shader(text, "on=false, iResolution=[0, 0]"), "expr('r = 0; g = 0; b = -0.9')",
                RGBF);
    assert_fails(kernel_try(shader(text, "main=1"), RGBF), PXF_ERROR_CHAIN, "tint");
    assert_fails(kernel_try(shader(text, "tint=[1, 2]"), RGBF), PXF_ERROR_CHAIN, "3 numbers");
}

KERNEL_TEST(a_kernel_may_take_the_name_of_an_option)
{
    kernel_device("opengl");
    const char *text = HEAD IMAGES "uniform int group, repeat;\nuniform float alpha;\n" STORE(
        "vec4(group + repeat + alpha, gl_WorkGroupSize.x, " PIXEL ".b * 2, 1)");
    assert_like(shader(text, "group=3, repeat=10, alpha=0.5, host.repeat=2"),
                "expr('r = 13.5; g = 8; b *= 4')", RGBF);
}

KERNEL_TEST(textures_and_second_images)
{
    kernel_device("opengl");
    const char *text =
        HEAD "uniform sampler2D first;\nuniform sampler2D second;\nwriteonly uniform image2D "
             "result;\n" STORE("texture(first, (at + vec2(1, 0.5)) / vec2(imageSize(result))) + "
                               "texelFetch(second, at, 0)");
    assert_like(shader(text, "layout=rgbaf"), "convolve([[0, 1, 1]])", RGB8);
    assert_contains(kernel_log(), "so 0: second");
    assert_like(shader(text, "sampler=[linear, repeat], second=$other"),
                "convolve([[0, 1, 1]], edge=wrap) | blend($other, add)", RGB8);
    assert_fails(kernel_try(shader(text, "second='absent.png'"), RGB8), PXF_ERROR_IO, "absent.png");
    assert_fails(kernel_try(shader(HEAD "writeonly uniform image3D cube;\n" MAIN
                                        "imageStore(cube, ivec3(0), vec4(1));}",
                                   ""),
                            RGB8),
                 PXF_ERROR_KERNEL, "cube cannot be bound");
}

KERNEL_TEST(shared_memory_and_buffers)
{
    kernel_device("opengl");
    const char *text =
        "#version 430\nlayout(local_size_x = 64) in;\nshared uint held[64];\n"
        "layout(binding = 0) uniform atomic_uint counter;\n"
        "layout(std430) buffer Out { uint pixels[]; } target;\n"
        "layout(std430) buffer In { uint source[]; };\nlayout(std430) buffer Masks { uint masks[]; "
        "};\n"
        "void main() {\nuint i = gl_GlobalInvocationID.x, mine = 63u - gl_LocalInvocationIndex;\n"
        "atomicCounterIncrement(counter);\nheld[mine] = i < source.length() ? source[i] : "
        "0u;\nbarrier();\n"
        "if (i < target.pixels.length()) target.pixels[i] = held[mine] ^ masks[masks.length() - "
        "1];\n}\n";
    assert_like(shader(text, "masks=[0, 255]"), "expr('r = 1 - r')",
                TEST_SHAPE(100, 70, PXF_U8, PXF_RGBA));
}

KERNEL_TEST(a_long_dispatch_is_split)
{
    kernel_device("opengl");
    const char *text =
        "#version 430\nlayout(local_size_x = 1, local_size_y = 2) in;\n" IMAGES
        "void main() { if (gl_WorkGroupID.y == gl_NumWorkGroups.y - 1u)\n"
        "imageStore(result, ivec2(0, gl_LocalInvocationID.y), vec4(gl_GlobalInvocationID.y)); }";
    assert_like(shader(text, "grid=[1, 140000]"), "expr('r = 139998 + y; g = r; b = r')",
                TEST_SHAPE(1, 2, PXF_F32, PXF_RGB));
    assert_fails(kernel_try(shader(HEAD INVERT, ""), TEST_SHAPE(70000, 1, PXF_U8, PXF_RGB)),
                 PXF_ERROR_LIMIT, "too large");
}

KERNEL_TEST(other_hosts_habits_are_mended)
{
    static const char *const heads[] = {
        "",
        "\xef\xbb\xbf#version 460 core\n",
        "#version 430 compatibility\nlayout(local_size_x = 4) in;\n",
        "#version 310 es\nprecision highp image2D;\nlayout(local_size_x = 4) in;\n",
        ("#version 430\n#extension GL_ARB_compute_variable_group_size : require\n"
         "layout(local_size_variable) in;\n"),
        "#[compute]\n#version 450\n#ifdef NEVER\nint unused;\n#endif\n",
        "#version 450\nlayout(local_size_x_id = 0, local_size_y_id = 1) in;\n",
    };
    kernel_device("opengl");
    for (size_t i = 0; i < TEST_COUNT(heads); i++) {
        assert_like(shader(test_format("%s" INVERT, heads[i]), ""), "invert", RGB8);
        int line = 1;
        for (const char *at = heads[i]; *at; at++)
            line += *at == '\n';
        assert_fails(
            kernel_try(shader(test_format("%sfloat f = slip;\n" INVERT, heads[i]), ""), RGB8),
            PXF_ERROR_KERNEL, test_format("shader.comp:%d: error", line));
    }
    assert_null(strstr(kernel_log(), "translated"));
}

KERNEL_TEST(vulkan_goes_through_spirv)
{
    kernel_device("opengl");
    const char *head =
        "#[compute]\n#version 450\nlayout(local_size_x = 8, local_size_y = 8) in;\n"
        "layout(set = 0, binding = 0) uniform texture2D source;\n"
        "layout(set = 1, binding = 0) uniform sampler plain;\n"
        "layout(set = 2, binding = 0, rgba16) uniform writeonly image2D result;\n"
        "layout(set = 0, binding = 1) uniform Colour { mat3 mixer; } colour;\n"
        "layout(push_constant) uniform Push { vec2 raster_size; float gain; } push;\n";
    const char *body = STORE("vec4(push.gain * colour.mixer * textureLod(sampler2D(source, plain), "
                             "(at + 0.5) / push.raster_size, 0).rgb, 1)");
    assert_like(shader(test_format("%s%s", head, body),
                       "push.gain=0.5, mixer=[[0, 1, 0], [0, 0, 1], [1, 0, 0]]"),
                "channels(gbr) | exposure(-1)", RGB8);
    assert_fails(kernel_try(shader(test_format("%sfloat f = slip;\n%s", head, body), ""), RGB8),
                 PXF_ERROR_KERNEL, "shader.comp:9: error");
    /* Only the driver's refusal shows that this one is Vulkan's. */
    assert_like(shader(HEAD "layout(binding = 0) uniform texture2D source;\n"
                            "layout(binding = 1) uniform sampler plain;\n"
                            "layout(binding = 2) writeonly uniform image2D result;\n" STORE(
                                "1.0 - texelFetch(sampler2D(source, plain), at, 0)"),
                       ""),
                "invert", RGB8);
}

KERNEL_TEST(the_content_decides_the_language)
{
    kernel_device("opengl");
    kernel_file("misnamed.cl", HEAD "// __kernel void\n" INVERT);
    assert_like("kernel('misnamed.cl')", "invert", RGB8);
    kernel_file("notes.txt", "Nothing to run.\n");
    assert_fails(kernel_try("kernel('notes.txt')", RGB8), PXF_ERROR_KERNEL, "not a kernel");
    kernel_file("empty.comp", "");
    assert_fails(kernel_try("kernel('empty.comp')", RGB8), PXF_ERROR_KERNEL, "no code");
    static const char *const fragments[] = {
        "void mainImage(out vec4 c, in vec2 at) { c = at.xyxy; }",
        "//!HOOK MAIN\nvec4 hook() { return vec4(1); }",
        "vec4 transition(vec2 uv) { return getToColor(uv); }"};
    for (size_t i = 0; i < TEST_COUNT(fragments); i++)
        assert_fails(kernel_try(shader(fragments[i], ""), RGB8), PXF_ERROR_KERNEL,
                     "is a fragment shader: run it with shader()");
    kernel_example("blur.cl");
    assert_fails(kernel_try("kernel('blur.cl')", RGB8), PXF_ERROR_DEVICE, "opencl and auto can");
}

KERNEL_TEST(any_function_may_be_the_entry)
{
    kernel_device("opengl");
    const char *text = HEAD IMAGES
        "layout(std430) buffer Row { vec4 row[]; };\n"
        "void put(vec4 pixel) { imageStore(result, ivec2(gl_GlobalInvocationID.xy), pixel); }\n"
        "void left_over() { put(vec4(0, 1, 0, 1)); }\n"
        "void Twice() { uint i = gl_GlobalInvocationID.x; if (i < row.length()) row[i] *= 2.0; "
        "}\n" MAIN "put(1.0 - " PIXEL "); }\n";
    assert_like(shader(text, ""), "invert", RGBF);
    assert_like(shader(text, "entry=Twice"), "exposure(1)", RGBF);
    assert_like(shader(text, "entry=left_over"), "fill(lime)", RGBF);
    assert_fails(kernel_try(shader(text, "entry=put"), RGBF), PXF_ERROR_CHAIN,
                 "it has main, Twice");
}

KERNEL_TEST(an_error_is_quoted_with_a_caret)
{
    kernel_device("opengl");
    const char *text =
        HEAD "void main() {\n\tuint a =   gl_GlobalInvocationID.x /* x */ + slip; }\n";
    assert_fails(kernel_try(shader(text, ""), RGB8), PXF_ERROR_KERNEL,
                 "\n    uint a =   gl_GlobalInvocationID.x /* x */ + slip; }"
                 "\n                                                 ^");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_gamma_example),
        cmocka_unit_test(images_bind_by_use),
        cmocka_unit_test(skipped_pixels_are_zeros),
        cmocka_unit_test(images_get_the_format_that_they_declare),
        cmocka_unit_test(images_without_a_format_get_one),
        cmocka_unit_test(macros_may_choose_the_format),
        cmocka_unit_test(alpha_never_depends_on_pixels),
        cmocka_unit_test(row_zero_is_the_top),
        cmocka_unit_test(every_kind_of_value_can_be_set),
        cmocka_unit_test(a_kernel_may_take_the_name_of_an_option),
        cmocka_unit_test(textures_and_second_images),
        cmocka_unit_test(shared_memory_and_buffers),
        cmocka_unit_test(a_long_dispatch_is_split),
        cmocka_unit_test(other_hosts_habits_are_mended),
        cmocka_unit_test(vulkan_goes_through_spirv),
        cmocka_unit_test(the_content_decides_the_language),
        cmocka_unit_test(any_function_may_be_the_entry),
        cmocka_unit_test(an_error_is_quoted_with_a_caret),
    };
    return cmocka_run_group_tests(tests, NULL, kernel_close_device);
}
