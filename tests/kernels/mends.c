/* What other hosts and compilers take, and ours would refuse or report without cause. */
#include "kernels/kernels.h"

#include <string.h>

#define RESULT "RWTexture2D<float4> Result;\n"
#define MAIN "[numthreads(8, 8, 1)] void Main(uint3 id : SV_DispatchThreadID)\n"
#define AT "int2 at = (int2)(get_global_id(0), get_global_id(1));\n"

static const char *hlsl(const char *text, const char *options)
{
    kernel_device("opengl");
    kernel_file("a.compute", text);
    return test_format("kernel('a.compute'%s)", options);
}

KERNEL_TEST(an_entry_may_share_its_name_with_helpers)
{
    static const char *const entries[] = {
        "[numthreads(8, 8, 1)] void Paint", "[numthreads(8, 8, 1)] inline void Paint",
        "#define GROUP [numthreads(8, 8, 1)]\nGROUP void Paint", "[numthreads(8, 8, 1)] void NAME"};
    for (size_t i = 0; i < TEST_COUNT(entries); i++)
        assert_like(hlsl(test_format("#pragma kernel Paint NAME=Paint\n" RESULT
                                     "float Paint(float a) { return 2 * a; }\n"
                                     "float Paint(float a, float b) { return a + b; }\n"
                                     "%s(uint3 id : SV_DispatchThreadID)\n"
                                     "{ Result[id.xy] = Paint(Paint(1.0), 3.0); }\n",
                                     entries[i]),
                         ""),
                    "expr('v = 5')", RGBF);
}

KERNEL_TEST(a_loop_variable_outlives_its_loop)
{
    const char *text = RESULT
        "#define LOOP(n) for (int i = 0; i < n; i++)\n" MAIN "{ float3 sum = 0; int j = 100;\n"
        "  [unroll] for (int i = 0, j = 0; i < 3; i++) { j++; }\n"
        "  sum.r = i;\n"
        "  LOOP(9) if (i == 5) break; else for (int i = 0; i < 2; i++) sum.g++;\n"
        "  sum.g += 100 * i;\n"
        "  { for (uint k = 0; k < 4; k++) do {} while (false); sum.b = k; }\n"
        "  int i = 7;\n"
        "  Result[id.xy] = float4(sum + float3(0, 0, 10 * i), 1); }\n";
    assert_like(hlsl(text, ""), "expr('r = 3; g = 510; b = 74')", RGBF);
    assert_fails(kernel_try(hlsl(test_format("%s\nfloat f() { return slip; }", text), ""), RGBF),
                 PXF_ERROR_KERNEL, "a.compute:13: error: 'slip'");
}

KERNEL_TEST(tex2d_and_its_family_sample_the_input)
{
    static const char *const fetches[] = {
        "tex2D(Source, uv)",           "tex2Dlod(Source, float4(uv, 0, 0))",
        "tex2D(Source, uv, 0.0, 0.0)", "tex2Dproj(Source, float4(2 * uv, 0, 2))",
        "fetch(Source, uv)",           "tex2Dgrad(Source, uv, 0.0, 0.0)"};
    static const char *const types[] = {"sampler2D Source", "sampler2D_float Source : register(s0)",
                                        "Texture2D Source"};
    for (size_t i = 0; i < TEST_COUNT(fetches); i++)
        assert_like(
            hlsl(test_format("%s; float2 size;\n" RESULT "float4 fetch(sampler2D s, float2 uv)\n"
                             "{ return tex2Dbias(s, float4(uv, 0, 0)); }\n" MAIN
                             "{ float2 uv = (id.xy + float2(1, 0.5)) / size;\n"
                             "  Result[id.xy] = %s; }\n",
                             types[i % TEST_COUNT(types)], fetches[i]),
                 ", layout=rgbaf"),
            "convolve([[0, 0.5, 0.5]])", RGB8);
}

KERNEL_TEST(typed_buffers_take_lists_and_pixels)
{
    const char *text =
        "RWBuffer<unorm float4> Pixels; Buffer<float> Gains; Buffer<float> Offsets;\n" MAIN
        "{ uint count; Gains.GetDimensions(count);\n"
        "  if (id.y == 0 && id.x < Pixels.Length) Pixels[id.x] =\n"
        "      Pixels[id.x] * Gains.Load(count - 1) + Offsets[0]; }\n";
    assert_like(hlsl(text, ", Gains=[0, 0, 2], Offsets=[1], grid=[72]"), "expr('v = 2 * v + 1')",
                RGBF);
}

KERNEL_TEST(hlsl_may_say_unsigned_and_include_from_a_slash)
{
    kernel_file("parts/three.cginc", "static const unsigned int three = 3;\n");
    assert_like(hlsl("#include \"/parts/three.cginc\"\n" RESULT MAIN
                     "{ unsigned int2 pair = three; unsigned into = 4;\n"
                     "  Result[id.xy] = pair.y * into; }\n",
                     ""),
                "expr('v = 12')", RGBF);
}

KERNEL_TEST(a_group_of_a_size_that_the_host_sets_is_refused)
{
    const char *text = RESULT "cbuffer Sizes { uint side; };\n"
                              "[numthreads(side, 1, 1)] void Main(uint3 id : SV_DispatchThreadID)\n"
                              "{ Result[id.xy] = 1; }\n";
    assert_fails(kernel_try(hlsl(text, ""), RGBF), PXF_ERROR_KERNEL, "side is none: give group=");
    assert_like(hlsl(text, ", group=[4]"), "fill(white)", RGBF);
}

KERNEL_TEST(a_counter_is_named_after_its_buffer)
{
    const char *text = RESULT "ConsumeStructuredBuffer<float> Stack;\n" MAIN
                              "{ if (!any(id)) Result[id.xy] = Stack.Consume(); }\n";
    assert_like(hlsl(text, ", Stack=[5, 6, 7], Stack.count=2"), "expr('v = 6')",
                TEST_SHAPE(1, 1, PXF_F32, PXF_RGB));
}

KERNEL_TEST(an_initialiser_of_zero_is_a_setting)
{
    assert_like(
        hlsl(RESULT
             "float a = 0; float3 b = (float3)0; uint c = 0u; float d = (float)(1 << 2);\n" MAIN
             "{ Result[id.xy] = a + b.x + c + d; }\n",
             ""),
        "expr('v = 4')", RGBF);
    assert_null(strstr(kernel_log(), "not set"));
    kernel_file("zero.comp",
                "#version 430\nlayout(rgba32f) uniform image2D result;\n"
                "uniform vec3 a = vec3(0); uniform mat2 b = mat2(0); uniform bool c = false;\n"
                "uniform float d[2] = float[](0, 0), e = 0.;\n"
                "void main() { imageStore(result, ivec2(gl_GlobalInvocationID.xy),\n"
                "                         vec4(a.x + b[0][0] + float(c) + d[1] + e + 1)); }\n");
    assert_like("kernel('zero.comp')", "expr('v = 1')", RGBF);
    assert_null(strstr(kernel_log(), "not set"));
}

KERNEL_TEST(names_of_built_in_functions_can_be_set)
{
    kernel_device("opencl");
    kernel_file("names.cl", "kernel void first(global float4 *p) {}\n"
                            "kernel void rotate(global float4 *p, float min,\n"
                            "                   float step // @default(3)\n"
                            ") { p[get_global_id(0)] = min + step; }\n");
    assert_like("kernel('names.cl', entry=rotate, min=2)", "expr('v = 5')", RGBF);
    if (strstr(pxf_device_describe(kernel_device("opencl"))->driver, "PoCL"))
        assert_like("kernel('names.cl', entry=_cl_rotate, _cl_min=4)", "expr('v = 7')", RGBF);
}

KERNEL_TEST(large_private_arrays_get_smaller_groups)
{
    static const char *const ends[][2] = {
        {"read_only image2d_t in, write_only image2d_t out, sampler_t s",
         "write_imagef(out, at, read_imagef(in, s, at) + sum)"},
        {"global float4 *p, int width", "p[at.y * width + at.x] += sum"}};
    kernel_device("opencl");
    for (size_t i = 0; i < 2 * TEST_COUNT(ends); i++) {
        kernel_file("large.cl",
                    test_format("kernel void k(%s, int turn) {\n" AT "  float sum, all[N];\n"
                                "  for (int i = 0; i < N; i++) all[i] = i + at.x;\n"
                                "  for (int i = 0; i < turn; i++) all[i %% N] += all[i * 7 %% N];\n"
                                "  sum = all[turn + 1] - at.x;\n  %s;\n}\n",
                                ends[i % 2][0], ends[i % 2][1]));
        assert_like(
            test_format("kernel('large.cl', turn=0, define='N=%s')", i < 2 ? "1024" : "(1 << 14)"),
            "expr('v += 1')", TEST_SHAPE(64, 64, PXF_F32, PXF_RGB));
    }
}

KERNEL_TEST(a_retry_prints_nothing)
{
    kernel_device("opencl");
    kernel_file("double.cl", "kernel void k(global float4 *p) { p[get_global_id(0)] *= 0.25; }\n");
    const test_result result = test_shell("cd %s && XDG_CACHE_HOME=%s \"$PIXFUSE\" run --size 8x8 "
                                          "-f 'kernel(\"double.cl\")' -o a.png",
                                          test_temp_path("."), test_temp_folder());
    assert_null(strstr(assert_exits(result, 0).err, "generated"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_entry_may_share_its_name_with_helpers),
        cmocka_unit_test(a_loop_variable_outlives_its_loop),
        cmocka_unit_test(tex2d_and_its_family_sample_the_input),
        cmocka_unit_test(typed_buffers_take_lists_and_pixels),
        cmocka_unit_test(hlsl_may_say_unsigned_and_include_from_a_slash),
        cmocka_unit_test(a_group_of_a_size_that_the_host_sets_is_refused),
        cmocka_unit_test(a_counter_is_named_after_its_buffer),
        cmocka_unit_test(an_initialiser_of_zero_is_a_setting),
        cmocka_unit_test(names_of_built_in_functions_can_be_set),
        cmocka_unit_test(large_private_arrays_get_smaller_groups),
        cmocka_unit_test(a_retry_prints_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, kernel_close_device);
}
