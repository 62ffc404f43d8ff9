/* Objects of programs that only some languages have, and those that start from files. */
#include "kernels/programs.h"

#include <string.h>

#define GLSL_HEAD                                                                                  \
    "#version 430\nlayout(local_size_x = 8, local_size_y = 8) in;\n"                               \
    "#define AT ivec2(gl_GlobalInvocationID.xy)\n"
#define CL_AT "(int2)(get_global_id(0), get_global_id(1))"
#define HLSL_ENTRY(name) "[numthreads(8, 8, 1)] void " name "(uint3 id : SV_DispatchThreadID)"

/* After so many frames of black. */
static pxf_chain *run_frames(const char *text, int32_t frames)
{
    pxf_chain *chain;
    assert_ok(kernel_chain(text, &chain));
    while (frames-- > 0)
        program_run(chain, &RGB8);
    return chain;
}

static void check_sizes(const char *file)
{
    const char *step =
        test_format("kernel('%s', entry=[Down, Up], Small.size=[width/2, height/2]", file);
    const pxf_image even = TEST_SHAPE(36, 20, PXF_F32, PXF_RGB);
    assert_like(test_format("%s)", step),
                "resize(18, 10, method=area) | resize(36, 20, method=nearest)", even);
    assert_like(test_format("%s, output=Small)", step), "resize(18, 10, method=area)", even);
    assert_fails(kernel_try(test_format("%s, Small=$other)", step), even), PXF_ERROR_CHAIN,
                 "18x10");
    assert_fails(kernel_try(test_format("%s, Source.length=4)", step), even), PXF_ERROR_CHAIN,
                 "Source.size=[w, h]");
    assert_fails(
        kernel_try(test_format("kernel('%s', entry=[Down, Up], Small.size=[1e6, 1])", file), even),
        PXF_ERROR_CHAIN, "has sides up to");
}

KERNEL_TEST(images_have_sizes_of_their_own)
{
    kernel_device("opencl");
    kernel_file("sizes.cl",
                "kernel void Down(read_only image2d_t Source, write_only image2d_t Small) {\n"
                "float4 sum = 0;\nfor (int i = 0; i < 4; i++)\n"
                "sum += read_imagef(Source, 2 * " CL_AT " + (int2)(i % 2, i / 2));\n"
                "write_imagef(Small, " CL_AT ", sum / 4);\n}\n"
                "kernel void Up(read_only image2d_t Small, write_only image2d_t Result) {\n"
                "write_imagef(Result, " CL_AT ", read_imagef(Small, " CL_AT " / 2));\n}\n");
    check_sizes("sizes.cl");
    kernel_device("opengl");
    kernel_file("sizes.comp",
                GLSL_HEAD "uniform sampler2D Source;\nlayout(rgba32f) uniform image2D Small;\n"
                          "layout(rgba32f) uniform image2D Result;\n"
                          "void Down() {\nvec4 sum = vec4(0);\nfor (int i = 0; i < 4; i++)\n"
                          "sum += texelFetch(Source, 2 * AT + ivec2(i % 2, i / 2), 0);\n"
                          "imageStore(Small, AT, sum / 4);\n}\n"
                          "void Up() { imageStore(Result, AT, imageLoad(Small, AT / 2)); }\n");
    check_sizes("sizes.comp");
    kernel_file("sizes.compute",
                "Texture2D<float4> Source;\nRWTexture2D<float4> Small, Result;\n" HLSL_ENTRY(
                    "Down") "{\nfloat4 sum = 0;\nfor (uint i = 0; i < 4; i++)\n"
                            "sum += Source[2 * id.xy + uint2(i % 2, i / 2)];\nSmall[id.xy] = sum / "
                            "4;\n}\n" HLSL_ENTRY("Up") "{ Result[id.xy] = Small[id.xy / 2]; }\n");
    check_sizes("sizes.compute");
}

KERNEL_TEST(pointers_that_are_not_const_follow_their_use)
{
    kernel_device("opencl");
    kernel_file("bytes.cl", "uchar4 turn(global uchar4 *from, int i) { return from[i].zyxw; }\n"
                            "kernel void First(global uchar4 *middle, global uchar4 *in) {\n"
                            "int i = get_global_id(0);\nmiddle[i] = ~in[i];\n}\n"
                            "kernel void Second(global uchar4 *middle, global uchar4 *out) {\n"
                            "int i = get_global_id(0);\nout[i] = turn(middle, i);\n}\n"
                            "kernel void Other(float middle, global uchar4 *out) {}\n");
    assert_like("kernel('bytes.cl', entry=[First, Second])", "invert | channels(bgr)", RGB8);
    assert_fails(kernel_try("kernel('bytes.cl', entry=[First, Other])", RGB8), PXF_ERROR_CHAIN,
                 "middle is one object in all entries");
}

KERNEL_TEST(a_kernel_may_own_the_options_names)
{
    kernel_device("opencl");
    kernel_file("own.cl",
                "kernel void Add(global float *sums, float init, float keep, int over) {\n"
                "sums[get_global_id(0)] += init + keep + over;\n}\n"
                "kernel void Seed(global float *sums) { sums[get_global_id(0)] = 100; }\n");
    const char *step = "kernel('own.cl', sums.length=1, init=0.5, keep=2, over=8";
    pxf_chain *chain = run_frames(test_format("%s)", step), 2);
    assert_near(*(const float *)program_array(chain, "sums", "f4", "1"), 10.5, 0);
    assert_int_equal(pxf_chain_uses(chain), 0);
    pxf_chain_destroy(chain);
    chain = run_frames(test_format("%s, host.init=Seed, host.keep=sums)", step), 2);
    assert_near(*(const float *)program_array(chain, "sums", "f4", "1"), 121, 0);
    pxf_chain_destroy(chain);

    kernel_device("opengl");
    kernel_file("own.compute",
                "RWTexture2D<float4> Image;\nfloat init, keep, over, size;\n" HLSL_ENTRY(
                    "Scale") "{ Image[id.xy] = Image[id.xy] * size; }\n");
    assert_like("kernel('own.compute', init=3, keep=0.5, over=7, size=2)", "exposure(1)", RGBF);
    assert_contains(kernel_log(), "declares init, but does not use it");
}

KERNEL_TEST(a_storage_block_is_shared_and_kept)
{
    kernel_device("opengl");
    kernel_file("stats.comp", GLSL_HEAD
                "layout(rgba32f) uniform image2D image;\n"
                "layout(std430) buffer Stats { uint total; vec2 corners[2]; float size; };\n"
                "void Count() {\nif (any(greaterThanEqual(AT, imageSize(image)))) return;\n"
                "atomicAdd(total, 1u);\ncorners[1] = vec2(imageSize(image));\n}\n"
                "void Show() { imageStore(image, AT, vec4(float(total) * size)); }\n");
    pxf_chain *chain =
        run_frames("kernel('stats.comp', entry=[Count, Show], total=9, Stats.size=0.002)", 1);
    assert_near(test_sample(program_run(chain, &RGB8), 1, 1, 0), 51, 0);
    assert_int_equal(*(const uint32_t *)program_array(chain, "total", "u4", "1"), 100);
    assert_near(((const float *)program_array(chain, "corners", "f4", "2x2"))[2], 13, 0);
    assert_near(((const double *)program_array(chain, "Stats", "f8", "6"))[4], 7, 0);
    assert_null(strstr(kernel_log(), "notice"));
    pxf_chain_destroy(chain);
    chain = run_frames("kernel('stats.comp', entry=Count, keep=total)", 3);
    assert_int_equal(*(const uint32_t *)program_array(chain, "total", "u4", "1"), 3 * 91);
    pxf_chain_destroy(chain);
}

KERNEL_TEST(a_block_may_end_in_an_open_array)
{
    kernel_device("opengl");
    kernel_file("swarm.comp", GLSL_HEAD
                "struct Bee { vec3 place; int age; };\n"
                "layout(std430) buffer Swarm { uint count; Bee queens[2]; Bee bees[]; };\n"
                "void main() {\nif (AT != ivec2(0)) return;\ncount = uint(bees.length());\n"
                "bees[1].age += queens[1].age++;\n}\n");
    const char *step = "kernel('swarm.comp', keep=bees, bees=[1, 2, 3, 4, 5, 6, 7, 8], "
                       "queens=[0, 0, 0, 0, 0, 0, 0, 100]";
    pxf_chain *chain = run_frames(test_format("%s)", step), 2);
    assert_int_equal(*(const uint32_t *)program_array(chain, "Swarm", "u4", "1"), 2);
    assert_near(((const double *)program_array(chain, "bees", "f8", "2x4"))[7], 209, 0);
    assert_near(((const double *)program_array(chain, "queens", "f8", "2x4"))[7], 102, 0);
    assert_null(strstr(kernel_log(), "not set"));
    pxf_chain_destroy(chain);
    chain = run_frames(test_format("%s, bees.length=5)", step), 1);
    assert_int_equal(*(const uint32_t *)program_array(chain, "count", "u4", "1"), 5);
    assert_near(((const double *)program_array(chain, "bees", "f8", "5x4"))[7], 108, 0);
    pxf_chain_destroy(chain);
    assert_fails(kernel_try(test_format("%s, bees.length=1)", step), RGB8), PXF_ERROR_CHAIN,
                 "longer than its length");
}

KERNEL_TEST(arrays_have_their_elements_type_and_shape)
{
    kernel_device("opencl");
    kernel_file("types.cl",
                "kernel void k(global long *big, global float3 *points, global short *few) {\n"
                "int i = get_global_id(0);\nbig[i] = (1L << 60) + i;\n"
                "points[i] = (float3)(i, 2, 3);\nfew[i] = -i;\n}\n");
    pxf_chain *chain =
        run_frames("kernel('types.cl', big.length=2, points.length=2, few.length=2)", 1);
    assert_int_equal(((const int64_t *)program_array(chain, "big", "i8", "2"))[1],
                     (INT64_C(1) << 60) + 1);
    assert_memory_equal(program_array(chain, "points", "f4", "2x3"), ((float[]){0, 2, 3, 1, 2, 3}),
                        6 * sizeof(float));
    assert_true(((const int16_t *)program_array(chain, "few", "i2", "2"))[1] == -1);
    pxf_chain_destroy(chain);
    assert_fails(
        kernel_try("kernel('types.cl', big.length=2, points.length=9, few.length=9, grid=[9])",
                   RGB8),
        PXF_ERROR_KERNEL, "wrote past the end of big");

    kernel_device("opengl");
    kernel_file("fixed.comp", GLSL_HEAD
                "layout(rgba32f) uniform readonly image2D source;\n"
                "layout(std430) buffer B { mat2x3 turns[4]; };\n"
                "void main() { turns[1] = mat2x3(1, 2, 3, 4, 5, 6) + imageLoad(source, AT).r; }\n");
    chain = run_frames("kernel('fixed.comp')", 1);
    assert_memory_equal((const float *)program_array(chain, "turns", "f4", "4x3x2") + 6,
                        ((float[]){1, 4, 2, 5, 3, 6}), 6 * sizeof(float));
    pxf_chain_destroy(chain);
}

KERNEL_TEST(an_image_comes_back_upright)
{
    kernel_device("opengl");
    kernel_file("rows.compute",
                "RWTexture2D<float4> Result;\nRWTexture2D<float2> Places;\n" HLSL_ENTRY(
                    "Draw") "{ Result[id.xy] = 1; Places[id.xy] = id.xy; }\n");
    pxf_chain *chain = run_frames("kernel('rows.compute', flip_y=true)", 1);
    assert_memory_equal((const float *)program_array(chain, "Places", "f4", "7x13x2") + 2,
                        ((float[]){1, 6}), 2 * sizeof(float));
    pxf_chain_destroy(chain);
}

KERNEL_TEST(an_image_of_integers_keeps_all_their_bits)
{
    kernel_device("opengl");
    kernel_file("deep.comp", GLSL_HEAD "layout(r32i) uniform iimage2D sums;\n"
                                       "void main() { imageAtomicAdd(sums, AT, -70000); }\n");
    pxf_chain *chain = run_frames("kernel('deep.comp', keep=sums)", 3);
    assert_true(*(const int32_t *)program_array(chain, "sums", "i4", "7x13") == -210000);
    pxf_chain_destroy(chain);
}

#define BYTES(name, arguments, statement)                                                          \
    "kernel void " name "(" arguments ", int width) {\n"                                           \
    "int p = get_global_id(1) * width + get_global_id(0);\n"                                       \
    "for (int i = 3 * p; i < 3 * p + 3; i++)\n" statement ";\n}\n"

KERNEL_TEST(packed_bytes_need_no_layout)
{
    kernel_device("opencl");
    kernel_file("packed.cl",
                BYTES("Invert", "global uchar *image", "image[i] = 255 - image[i]") BYTES(
                    "Darken",
                    "global const uchar *in, global const uchar *other, global const float4 *more, "
                    "global uchar *out",
                    "out[i] = min(min(in[i], other[i]), (uchar)(255.5f * more[p].w))")
                    BYTES("Widen", "global const uchar *in, global float *wide", "wide[i] = in[i]")
                        BYTES("Narrow", "global const float *wide, global uchar *out",
                              "out[i] = 255 - wide[i]")
                            BYTES("Count", "global const uchar *in, global uint *bins",
                                  "atomic_inc(&bins[in[i]])"));
    assert_like("kernel('packed.cl', entry=Invert)", "invert", RGB8);
    assert_contains(kernel_log(), "needs layout=rgb8");
    assert_like("kernel('packed.cl', entry=[Invert, Invert, Invert], repeat=3)", "invert", RGB8);
    assert_like("kernel('packed.cl', entry=Invert, layout=rgb8)", "invert", RGB8);
    kernel_log();
    assert_like("kernel('packed.cl', entry=[Widen, Narrow], wide.length=width*height*3)", "invert",
                RGB8);
    assert_contains(kernel_log(), "in is taken to hold rgb pixels");
    assert_ok(kernel_try("kernel('packed.cl', entry=Count, bins.length=256)", RGB8));
    assert_contains(kernel_log(), "in is taken to hold rgba pixels");
    assert_like("kernel('packed.cl', entry=Darken, other=$other, more=$other)",
                "blend($other, darken)", RGB8);
}

static void write_array(const char *name, const char *dict, const void *numbers, size_t bytes)
{
    enum { HEADER = 128 };
    char *file = test_keep(HEADER + 1 + bytes);
    memcpy(file, "\x93NUMPY\1\0\x76", 10);
    memcpy(file + 10, test_format("%-117s\n", dict), HEADER - 10);
    memcpy(file + HEADER, numbers, bytes);
    test_write_file(test_temp_path("%s", name), file, HEADER + bytes);
}

#define DICT(type, shape) "{'descr': '" type "', 'fortran_order': False, 'shape': " shape "}"

KERNEL_TEST(a_buffer_starts_from_a_numpy_file)
{
    kernel_device("opencl");
    kernel_file("move.cl", "kernel void k(global float2 *at) { at[get_global_id(0)] += 1; }\n");
    const int32_t numbers[] = {1, 2, 3, 4, 5, -6};
    write_array("rows.npy", DICT("<i4", "(3, 2)"), numbers, sizeof numbers);
    pxf_chain *chain = run_frames("kernel('move.cl', at='rows.npy', keep=at)", 2), *clone;
    assert_memory_equal(program_array(chain, "at", "f4", "3x2"), ((float[]){3, 4, 5, 6, 7, -4}),
                        6 * sizeof(float));
    assert_ok(pxf_chain_clone(chain, NULL, &clone, &test_error));
    program_run(clone, &RGB8);
    assert_near(*(const float *)program_array(clone, "at", "f4", "3x2"), 2, 0);
    pxf_chain_destroy(clone);
    pxf_chain_destroy(chain);
    write_array("odd.npy", DICT("<i4", "(5,)"), numbers, sizeof numbers);
    assert_fails(kernel_try("kernel('move.cl', at='odd.npy')", RGB8), PXF_ERROR_CHAIN,
                 "whole elements");
    write_array("short.npy", DICT("<i4", "(8,)"), numbers, sizeof numbers);
    assert_fails(kernel_try("kernel('move.cl', at='short.npy')", RGB8), PXF_ERROR_FORMAT,
                 "cut short");
    write_array("huge.npy", DICT("<i4", "(99999999999,)"), numbers, sizeof numbers);
    assert_fails(kernel_try("kernel('move.cl', at='huge.npy')", RGB8), PXF_ERROR_LIMIT, "numbers");
    write_array("swapped.npy", DICT(">i4", "(6,)"), numbers, sizeof numbers);
    assert_fails(kernel_try("kernel('move.cl', at='swapped.npy')", RGB8), PXF_ERROR_FORMAT,
                 "byte order");
}

KERNEL_TEST(a_3d_texture_takes_a_cube_file)
{
    kernel_device("opengl");
    kernel_file("look.cube",
                "LUT_3D_SIZE 2\n0 0 1\n0 1 1\n1 0 1\n1 1 1\n0 0 0\n0 1 0\n1 0 0\n1 1 0\n");
    kernel_file("curves.cube", "LUT_1D_SIZE 2\n1 1 1\n0 0 0\n");
    kernel_file("grade.comp", GLSL_HEAD
                "uniform sampler3D table;\nlayout(rgba32f) uniform image2D image;\n"
                "void main() {\n"
                "imageStore(image, AT, texture(table, 0.25 + imageLoad(image, AT).rgb / 2));\n}\n");
    assert_like("kernel('grade.comp', table='look.cube')",
                test_format("lut('%s')", test_temp_path("look.cube")), RGB8);
    assert_fails(kernel_try("kernel('grade.comp')", RGB8), PXF_ERROR_CHAIN, "table=\"file.cube\"");
    assert_fails(kernel_try("kernel('grade.comp', table='curves.cube')", RGB8), PXF_ERROR_CHAIN,
                 "1-D table");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(images_have_sizes_of_their_own),
        cmocka_unit_test(pointers_that_are_not_const_follow_their_use),
        cmocka_unit_test(a_kernel_may_own_the_options_names),
        cmocka_unit_test(a_storage_block_is_shared_and_kept),
        cmocka_unit_test(a_block_may_end_in_an_open_array),
        cmocka_unit_test(arrays_have_their_elements_type_and_shape),
        cmocka_unit_test(an_image_comes_back_upright),
        cmocka_unit_test(an_image_of_integers_keeps_all_their_bits),
        cmocka_unit_test(packed_bytes_need_no_layout),
        cmocka_unit_test(a_buffer_starts_from_a_numpy_file),
        cmocka_unit_test(a_3d_texture_takes_a_cube_file),
    };
    return cmocka_run_group_tests(tests, NULL, kernel_close_device);
}
