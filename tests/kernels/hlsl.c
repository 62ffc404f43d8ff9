/* Kernels in HLSL, as Unity has them. */
#include "kernels/kernels.h"

#include <string.h>

#define TEXTURES "Texture2D<float4> Source;\nRWTexture2D<float4> Result;\n"
#define ENTRY(name) "[numthreads(8, 8, 1)]\nvoid " name "(uint3 id : SV_DispatchThreadID)\n"
#define STORE(pixel) ENTRY("Main") "{ Result[id.xy] = " pixel "; }\n"

static const char *shader(const char *text, const char *options)
{
    kernel_file("Assets/Shaders/shader.compute", text);
    return test_format("kernel('Assets/Shaders/shader.compute'%s%s)", options[0] ? ", " : "",
                       options);
}

KERNEL_TEST(the_fill_example)
{
    kernel_device("opengl");
    kernel_example("fill.compute");
    assert_like("kernel('fill.compute')", "fill(red)", TEST_SHAPE(256, 256, PXF_U8, PXF_RGB));
    assert_like("kernel('fill.compute', Colour=teal)", "fill(teal)", RGB8);
    assert_null(strstr(kernel_log(), "notice"));
}

KERNEL_TEST(byte_order_marks_and_packages)
{
    kernel_device("opengl");
    kernel_file(
        "Packages/com.example.tools/Library/invert.hlsl",
        "\xef\xbb\xbf#define CBUFFER_START(name) cbuffer name {\r\n#define CBUFFER_END };\r\n"
        "fixed4 invert(fixed4 c) { return 1 - c; }");
    const char *text = "\xef\xbb\xbf#pragma kernel Main\r\n"
                       "#include \"Packages/com.example.tools/Library/invert.hlsl\"\r\n"
                       "CBUFFER_START(Settings)\r\nfloat gain;\r\nCBUFFER_END\r\n" TEXTURES
                       "#if defined(SHADER_API_D3D11) && SHADER_TARGET >= 45\r\n" STORE(
                           "invert(Source[id.xy]) * gain") "#endif\r\n";
    assert_like(shader(text, "gain=0.5"), "invert | exposure(-1)", RGBF);
    char *wide = test_keep(2 * strlen(text));
    wide[0] = '\xff';
    wide[1] = '\xfe';
    for (size_t i = 3; text[i]; i++)
        wide[2 * (i - 2)] = text[i];
    test_write_file(test_temp_path("wide.compute"), wide, 2 * (strlen(text) - 2));
    assert_like("kernel('wide.compute', Settings.gain=1)", "invert", RGBF);
}

KERNEL_TEST(pragmas_list_kernels_and_their_macros)
{
    kernel_device("opengl");
    const char *text = "#pragma kernel Dark NAME=Dark GAIN=0.25 // the first\n#pragma kernel Light "
                       "NAME=Light GAIN=2 INVERT\n"
                       "#pragma multi_compile PLAIN SWAPPED\n" TEXTURES "float onlyLight;\n" ENTRY(
                           "NAME") "{\nfloat4 c = Source[id.xy] * GAIN;\n#ifdef INVERT\nc = 1 - c "
                                   "+ onlyLight;\n#endif\n"
                                   "#ifndef PLAIN\nc = c.bgra;\n#endif\nResult[id.xy] = c;\n}\n";
    assert_like(shader(text, ""), "exposure(-2)", RGBF);
    const char *log = kernel_log();
    assert_contains(log, "only Dark runs, and the file also has Light");
    assert_null(strstr(log, "not set"));
    assert_like(shader(text, "entry=Light, define=SWAPPED, group=[4, 2]"),
                "exposure(1) | invert | channels(bgr)", RGBF);
    assert_fails(kernel_try(shader(text, "entry=Dim"), RGBF), PXF_ERROR_CHAIN,
                 "it has Dark, Light");
}

KERNEL_TEST(length_and_a_shared_name)
{
    kernel_device("opengl");
    const char *text =
        "#pragma kernel Main\n" TEXTURES "StructuredBuffer<float2> Points;\n"
        "float Main(float x) { return 2 * x; }\n" STORE(
            "float4(Main(Result.Length.x), Source.Length.y, Points[Points.Length - 1].y, 1)");
    assert_like(shader(text, "Points=[[1, 2], [3, 4]]"), "expr('r = 16; g = 9; b = 4')", RGBF);
}

KERNEL_TEST(globals_keep_their_names_and_initialisers)
{
    kernel_device("opengl");
    const char *text =
        "#pragma kernel Main\n#define THIRD (1.0 / 3)\n" TEXTURES
        "float taps[3] = {1, 2, 3};\nbool _On = true;\nfloat3x3 mixer;\n"
        "float input = THIRD * 6, __scale = -0.5f;\n" STORE(
            "float4(mul(mixer, Source[id.xy].rgb) + (_On ? taps[2] + input + __scale : 0), 1)");
    assert_like(shader(text, ""), "expr('r = 4.5; g = r; b = r')", RGBF);
    assert_contains(kernel_log(), "so 0: mixer\n");
    assert_like(shader(text, "mixer=[[0, 1, 0], [0, 0, 1], [1, 0, 0]], _On=false"), "channels(gbr)",
                RGBF);
    assert_like(shader(text, "taps=[0, 0, 7], input=1, __scale=0"), "expr('r = 8; g = r; b = r')",
                RGBF);
}

KERNEL_TEST(a_thread_may_change_a_global)
{
    kernel_device("opengl");
    const char *text =
        TEXTURES "float step = 2;\nuniform float2 first, _Seed;\n"
                 "struct Ray { float _Seed; };\n"
                 "float next() { Ray r; r._Seed = step; _Seed.y += r._Seed; first = 1; return "
                 "_Seed.y; }\n" STORE("float4(next(), next(), first.x + _Seed.x, 1)");
    assert_like(shader(text, "_Seed=[5, 10]"), "expr('r = 12; g = 14; b = 6')", RGBF);
}

KERNEL_TEST(tightly_packed_constants)
{
    kernel_device("opengl");
    const char *text = TEXTURES
        "cbuffer Settings : register(b0) { float first; float3 tint; float2x3 rows; };\n" STORE(
            "float4(mul(rows, tint), first, 1)");
    assert_like(shader(text, "first=7, tint=[1, 10, 100], rows=[[1, 2, 3], [4, 5, 6]]"),
                "expr('r = 321; g = 654; b = 7')", RGBF);
}

KERNEL_TEST(samplers_carry_their_modes)
{
    kernel_device("opengl");
    const char *text = "#pragma kernel Main\n" TEXTURES "float4 Source_TexelSize;\n"
                       "SamplerState sampler_LinearClamp, my_point_repeat_sampler;\n" STORE(
                           "float4(Source.SampleLevel(sampler_LinearClamp, (id.xy + float2(1, "
                           "0.5)) * Source_TexelSize.xy, 0).r,"
                           "Source.SampleLevel(my_point_repeat_sampler, (id.xy + 0.7) * "
                           "Source_TexelSize.xy + 1, 0).g,"
                           "Source.Load(int3(id.xy, 0)).b, 1)");
    assert_like(test_format("%s | channels(r)", shader(text, "")),
                "convolve([[0, 1, 1]]) | channels(r)", RGB8);
    assert_like(test_format("%s | channels(0gb)", shader(text, "")), "channels(0gb)", RGB8);
}

KERNEL_TEST(remainders_take_the_sign_of_the_dividend)
{
    kernel_device("opengl");
    const char *text = TEXTURES "float a;\nint n;\n" STORE("float4(fmod(a, 3), a % 3, n % 3, 1)");
    assert_like(shader(text, "a=-1, n=-4"), "expr('r = -1; g = -1; b = -1')", RGBF);
    assert_like(shader(TEXTURES STORE("float4(fmod(-1.0, 3.0), -1.0 % 3.0, -4 % 3, 1)"), ""),
                "expr('r = -1; g = -1; b = -1')", RGBF);
}

KERNEL_TEST(structured_buffers_and_shared_memory)
{
    kernel_device("opengl");
    const char *text =
        "RWStructuredBuffer<float4> Out;\nRWStructuredBuffer<float4> In;\n"
        "groupshared float4 held[32];\nuint width, height;\n[numthreads(32, 1, 1)]\n"
        "void Main(uint3 id : SV_DispatchThreadID, uint item : SV_GroupIndex) {\n"
        "bool inside = id.x < width * height;\nif (inside) held[31 - item] = In[id.x];\n"
        "GroupMemoryBarrierWithGroupSync();\nif (inside) Out[id.x] = 1 - held[31 - item];\n}\n";
    assert_like(shader(text, ""), "invert", RGB8);
}

KERNEL_TEST(errors_name_the_file_and_line)
{
    kernel_device("opengl");
    assert_fails(kernel_try(shader("#pragma kernel Main A B=1\n" TEXTURES STORE("slip"), ""), RGB8),
                 PXF_ERROR_KERNEL, "shader.compute:6: error");
    assert_fails(kernel_try(shader("#pragma kernel Absent\n" TEXTURES STORE("1"), ""), RGB8),
                 PXF_ERROR_KERNEL, "Absent");
    assert_fails(kernel_try(shader("#include \"UnityCG.cginc\"\n" TEXTURES STORE("1"), ""), RGB8),
                 PXF_ERROR_KERNEL, "cannot find UnityCG.cginc: name its folder with include=");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_fill_example),
        cmocka_unit_test(byte_order_marks_and_packages),
        cmocka_unit_test(pragmas_list_kernels_and_their_macros),
        cmocka_unit_test(length_and_a_shared_name),
        cmocka_unit_test(globals_keep_their_names_and_initialisers),
        cmocka_unit_test(a_thread_may_change_a_global),
        cmocka_unit_test(tightly_packed_constants),
        cmocka_unit_test(samplers_carry_their_modes),
        cmocka_unit_test(remainders_take_the_sign_of_the_dividend),
        cmocka_unit_test(structured_buffers_and_shared_memory),
        cmocka_unit_test(errors_name_the_file_and_line),
    };
    return cmocka_run_group_tests(tests, NULL, kernel_close_device);
}
