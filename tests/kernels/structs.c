/* Buffers of structs in each language: lists member by member, and the way back to numbers. */
#include "kernels/element.h"
#include "kernels/kernels.h"

#include <string.h>

/* Each kernel gives the second element of this struct, whose members leave gaps:
 *   { int id; float3 centre; Inner pair[2]; float taps[3]; float2 last; }
 * where Inner is { float3 colour; uint flags; float gain; }. */
#define LIST                                                                                       \
    "items=[0, 0,0,0, 0,0,0,0,0, 0,0,0,0,0, 0,0,0, 0,0, "                                          \
    "-1, 2,3,4, 5,6,7,8,9, 10,11,12,13,14, 15,16,17, 18,19]"
#define RED "(s.id + 10 * s.centre.x + 100 * s.centre.z)"
#define GREEN "(s.pair[0].gain + 10 * s.pair[1].colour.y + 100 * s.pair[1].flags)"
#define BLUE "(s.taps[2] + 100 * s.last.y)"
#define WANTED "expr('r = 419; g = 1419; b = 1917')"
#define STRUCTS(float2, float3)                                                                    \
    "struct Inner { " float3 " colour; uint flags; float gain; };\n"                               \
    "struct Item { int id; " float3 " centre; Inner pair[2]; float taps[3]; " float2 " last; };\n"

KERNEL_TEST(opencl_takes_a_list_of_structs)
{
    kernel_device("opencl");
    kernel_file("list.cl",
                "#define TAPS 3\n"
                "typedef struct { float3 colour; uint flags; float gain; } Inner;\n"
                "typedef struct Item { int id; float3 centre; Inner pair[2];\n"
                "                      float taps[TAPS]; float2 last; } Item;\n"
                "Item second(constant Item *all, int i) { return all[i]; }\n"
                "kernel void k(constant Item *items, global float4 *out) {\n"
                "  Item s = second(items, 1);\n"
                "  out[get_global_id(0)] = (float4)(" RED ", " GREEN ", " BLUE ", 1);\n}\n");
    assert_like("kernel('list.cl', " LIST ")", WANTED, RGBF);
    assert_fails(kernel_try("kernel('list.cl', items=[1, 2, 3])", RGBF), PXF_ERROR_CHAIN,
                 "each element has 19");
    assert_contains(test_error.message, "{int id, float3 centre, float3 pair.0.colour, ");
    assert_fails(
        kernel_try("kernel('list.cl', items=[0, 0,0,0, 0,0,0,0.5,0, 0,0,0,0,0, 0,0,0, 0,0])", RGBF),
        PXF_ERROR_CHAIN, "for pair.0.flags, not 0.5");
}

KERNEL_TEST(opencl_follows_attributes_and_nested_values)
{
    kernel_device("opencl");
    kernel_file("packed.cl",
                "typedef struct __attribute__((packed)) { uchar a; float b; short c; } Tight;\n"
                "struct Wide { char a; int b __attribute__((aligned(16))); float m[2][2]; };\n"
                "typedef struct { char on; struct Wide wide; } Look;\n"
                "kernel void k(global float4 *out, global const Tight *tight,\n"
                "              global const struct Wide *wide, Look look) {\n"
                "  out[get_global_id(0)] = (float4)(tight[1].b + tight[1].c,\n"
                "      wide[1].b + wide[1].m[1][0], look.wide.b, 1);\n}\n");
    assert_like("kernel('packed.cl', tight=[0,0,0, 1,0.5,-3], wide=[0,0,0,0,0,0, 1,20,3,4,5,6], "
                "look.wide.b=7)",
                "expr('r = -2.5; g = 25; b = 7')", RGBF);
}

KERNEL_TEST(opencl_follows_pragmas_and_the_users_macros)
{
    kernel_device("opencl");
    kernel_file("pragma.cl", "#ifndef TAPS\n#define TAPS 1\n#endif\n#pragma pack(push, 2)\n"
                             "typedef struct { uchar a; float taps[TAPS]; } Tight;\n"
                             "#pragma pack(pop)\n"
                             "typedef struct { unsigned short int a; long int b; } Loose;\n"
                             "kernel void k(global float4 *out, constant Tight *tight,\n"
                             "              constant Loose *loose) {\n"
                             "  out[get_global_id(0)] = (float4)(tight[1].taps[1], loose[1].a,\n"
                             "                                   loose[1].b, 1);\n}\n");
    assert_like("kernel('pragma.cl', define='TAPS=2', tight=[0,0,0, 1,2,3], loose=[0,0, 40000,-5])",
                "expr('r = 3; g = 40000; b = -5')", RGBF);
}

KERNEL_TEST(glsl_takes_a_list_in_each_layout)
{
    static const char *const layouts[] = {"layout(std430)", "layout(std140)", "",
                                          "layout(set = 0, binding = 1, std430)"};
    kernel_device("opengl");
    for (size_t i = 0; i < TEST_COUNT(layouts); i++) {
        kernel_file(
            "list.comp",
            test_format(
                "#version 450\nlayout(rgba32f) uniform image2D result;\n" STRUCTS(
                    "vec2", "vec3") "%s buffer Items { Item items[]; };\n"
                                    "void main() { Item s = items[items.length() - 1];\n"
                                    "  imageStore(result, ivec2(gl_GlobalInvocationID.xy),\n"
                                    "             vec4(" RED ", " GREEN ", " BLUE ", 1)); }\n",
                layouts[i]));
        assert_like("kernel('list.comp', " LIST ")", WANTED, RGBF);
    }
}

KERNEL_TEST(an_array_among_other_members_takes_a_list)
{
    static const char *const blocks[][2] = {
        {"layout(std430) buffer B { uint count; Item items[]; }", "items.length() - 1"},
        {"layout(std430) buffer B { uint count; Item[2] items; float after; }", "1"},
        {"layout(std140) uniform B { uint count; Item items[2]; }", "1"},
        {"layout(std140, set = 0) uniform B { uint count; Item items[2]; }", "1"}};
    pxf_image shape = RGBF;
    test_image result = test_image_create(shape, TEST_PACKED);
    double list[2 * 19] = {[19] = -1};
    for (int i = 1; i < 19; i++)
        list[19 + i] = i + 1;
    for (size_t i = 0; i < TEST_COUNT(blocks); i++) {
        const char *path = kernel_file(
            "mixed.comp",
            test_format("#version 450\nlayout(rgba32f) uniform image2D result;\n%s%s;\n"
                        "void main() { Item s = items[%s];\n"
                        "  imageStore(result, ivec2(gl_GlobalInvocationID.xy),\n"
                        "             vec4(" RED ", " GREEN ", " BLUE ", 1) * count); }\n",
                        STRUCTS("vec2", "vec3"), blocks[i][0], blocks[i][1]));
        pxf_kernel_file *file;
        pxf_kernel *kernel;
        assert_ok(pxf_kernel_file_open(kernel_device("opengl"), path, NULL, &file, &test_error));
        assert_ok(pxf_kernel_find(file, NULL, &kernel, &test_error));
        assert_ok(pxf_kernel_set(kernel, "count", &(double){1}, 1, &test_error));
        assert_ok(pxf_kernel_set(kernel, "items", list, TEST_COUNT(list), &test_error));
        assert_fails(pxf_kernel_set(kernel, "items", list, 20, &test_error), PXF_ERROR_ARGUMENT,
                     "each element has 19");
        assert_ok(pxf_kernel_set_image(kernel, "result", &result.image, &test_error));
        assert_ok(pxf_kernel_dispatch(kernel, shape.width, shape.height, &test_error));
        assert_filtered(&result.image, WANTED, &result.image);
        pxf_kernel_file_close(file);
    }
    test_image_destroy(&result);
}

KERNEL_TEST(a_block_may_define_its_struct)
{
    kernel_device("opengl");
    kernel_file("own.comp", "#version 450\nlayout(rgba32f) uniform image2D result;\n"
                            "layout(std430) buffer B { struct Dot { // a comment\n"
                            "  int id; vec3 colour; } dots[]; };\n"
                            "void main() { imageStore(result, ivec2(gl_GlobalInvocationID.xy),\n"
                            "                         vec4(dots[0].colour, 1)); }\n");
    assert_like("kernel('own.comp', dots=[1, 2, 3, 4])", "expr('r = 2; g = 3; b = 4')", RGBF);
}

KERNEL_TEST(matrices_are_given_by_rows)
{
    kernel_device("opengl");
    kernel_file("turn.comp", "#version 450\nlayout(rgba32f) uniform image2D result;\n"
                             "struct Turn { float gain; mat3x2 m; };\n"
                             "layout(std430, row_major) buffer A { Turn turns[]; };\n"
                             "layout(std430) buffer B { mat3 plain[]; };\n"
                             "void main() { imageStore(result, ivec2(gl_GlobalInvocationID.xy),\n"
                             "  vec4(turns[0].m * vec3(1, 10, 100),\n"
                             "       (plain[0] * vec3(1, 10, 100)).z, 1)); }\n");
    kernel_file("turn.compute",
                "RWTexture2D<float4> result;\n"
                "struct Turn { float gain; float2x3 m; };\n"
                "StructuredBuffer<Turn> turns; StructuredBuffer<float3x3> plain;\n"
                "[numthreads(8, 8, 1)] void K(uint2 id : SV_DispatchThreadID) {\n"
                "  float3 v = float3(1, 10, 100);\n"
                "  result[id] = float4(mul(turns[0].m, v), mul(plain[0], v).z, 1); }\n");
    static const char *const files[] = {"turn.comp", "turn.compute"};
    for (size_t i = 0; i < TEST_COUNT(files); i++)
        assert_like(
            test_format("kernel('%s', turns=[0, 1,2,3, 4,5,6], plain=[1,2,3, 4,5,6, 7,8,9])",
                        files[i]),
            "expr('r = 321; g = 654; b = 987')", RGBF);
}

KERNEL_TEST(hlsl_takes_a_list_of_structs)
{
    kernel_device("opengl");
    kernel_file("list.compute",
                STRUCTS("float2",
                        "float3") "StructuredBuffer<Item> items;\n"
                                  "RWTexture2D<float4> result;\n"
                                  "[numthreads(8, 8, 1)] void K(uint2 id : SV_DispatchThreadID) {\n"
                                  "  Item s = items[1];\n"
                                  "  result[id] = float4(" RED ", " GREEN ", " BLUE ", 1); }\n");
    assert_like("kernel('list.compute', " LIST ")", WANTED, RGBF);
    /* Such structs are no pixels, so do not get the input. */
    assert_like("kernel('list.compute')", "expr('v = 0')", RGBF);
    assert_contains(kernel_log(), "not set, and so 0: items");
}

KERNEL_TEST(padding_may_be_spelt_out)
{
    kernel_device("opengl");
    kernel_file("gap.comp", "#version 450\nlayout(rgba32f) uniform image2D result;\n"
                            "struct Pair { vec3 a, b; };\n"
                            "layout(std430) buffer B { Pair pairs[]; };\n"
                            "void main() { imageStore(result, ivec2(gl_GlobalInvocationID.xy),\n"
                            "                         vec4(pairs[0].b, 1)); }\n");
    const char *wanted = "expr('r = 4; g = 5; b = 6')";
    assert_like("kernel('gap.comp', pairs=[1, 2, 3, 4, 5, 6])", wanted, RGBF);
    assert_like("kernel('gap.comp', pairs=[1, 2, 3, 0, 4, 5, 6, 0])", wanted, RGBF);
}

KERNEL_TEST(scratch_has_a_struct_for_each_pixel)
{
    kernel_device("opencl");
    kernel_file("scratch.cl", "typedef struct { int n; float4 kept[3]; } Cell;\n"
                              "kernel void k(global Cell *cells, global const float4 *in,\n"
                              "              global float4 *out) {\n"
                              "  int i = get_global_id(0);\n"
                              "  cells[i].kept[2] = in[i];\n"
                              "  out[i] = cells[i].kept[2] + cells[i].n;\n}\n");
    assert_like("kernel('scratch.cl')", "", TEST_SHAPE(40, 30, PXF_F32, PXF_RGB));
}

KERNEL_TEST(cuda_takes_a_list_of_structs)
{
    const bool runs = kernel_use_cuda();
    kernel_file(
        "list.cu",
        STRUCTS("float2",
                "float3") "struct __align__(16) Unused { bool on = true; double d;\n"
                          "  __device__ Unused() : d(1) {}\n  __device__ int f() const { return 1; "
                          "} };\n"
                          "__global__ void k(const Item *items, float4 *out, Unused unused) {\n"
                          "  Item s = items[1];\n"
                          "  out[blockIdx.x * blockDim.x + threadIdx.x] =\n"
                          "      make_float4(" RED ", " GREEN ", " BLUE ", 1);\n}\n");
    const char *step = "kernel('list.cu', unused.d=2, " LIST ")";
    assert_ok(kernel_try(step, RGBF));
    if (runs)
        assert_like(step, WANTED, RGBF);
}

KERNEL_TEST(bytes_become_the_numbers_again)
{
    pxf_member members[] = {
        {"a", {PXF_SIGNED, 1, 1, 1, 1, .offset = 0}},
        {"b", {PXF_REAL, 4, 3, 1, 2, .offset = 16, .row_stride = 4, .array_stride = 16}},
        {"c", {PXF_UNSIGNED, 4, 1, 1, 1, .offset = 48}}};
    const pxf_variable buffer = {
        .numbers.array_stride = 64, .members = members, .member_count = TEST_COUNT(members)};
    const double list[16] = {-5, 1, 2, 3, 4, 5, 6.5, 4e9, 7, 8, 9, 10, 11, 12, 13, 14};
    uint8_t bytes[128] = {0};
    double back[16];
    float sixth;
    assert_int_equal(pxf_element_count(&buffer), 8);
    assert_int_equal(pxf_element_type(&buffer).bytes, 8);
    assert_false(pxf_element_is_pixel(&buffer));
    pxf_elements_store(&buffer, list, 16, bytes);
    memcpy(&sixth, bytes + 40, sizeof sixth);
    assert_true(sixth == 6.5F && bytes[64] == 7);
    pxf_elements_load(&buffer, bytes, 16, back);
    for (size_t i = 0; i < TEST_COUNT(list); i++)
        assert_true(back[i] == list[i]);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(opencl_takes_a_list_of_structs),
        cmocka_unit_test(opencl_follows_attributes_and_nested_values),
        cmocka_unit_test(opencl_follows_pragmas_and_the_users_macros),
        cmocka_unit_test(scratch_has_a_struct_for_each_pixel),
        cmocka_unit_test(glsl_takes_a_list_in_each_layout),
        cmocka_unit_test(an_array_among_other_members_takes_a_list),
        cmocka_unit_test(a_block_may_define_its_struct),
        cmocka_unit_test(matrices_are_given_by_rows),
        cmocka_unit_test(hlsl_takes_a_list_of_structs),
        cmocka_unit_test(padding_may_be_spelt_out),
        cmocka_unit_test(cuda_takes_a_list_of_structs),
        cmocka_unit_test(bytes_become_the_numbers_again),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, kernel_close_device);
}
