/* mpv's user shaders. */
#include "shaders/shaders.h"

#include <string.h>

#define HOOK(point) "//!HOOK " point "\n//!BIND HOOKED\n"
#define GIVES(colour) "vec4 hook() { return " colour "; }\n"
#define SAME GIVES("HOOKED_texOff(0)")
#define INVERSE GIVES("1.0 - HOOKED_tex(HOOKED_pos)")
#define DOUBLED "//!WIDTH HOOKED.w 2 *\n//!HEIGHT 2 HOOKED.height *\n"
#define NEAREST GIVES("texelFetch(HOOKED_raw, ivec2(HOOKED_pos * HOOKED_size), 0)")
#define IF_LARGER "//!WHEN OUTPUT.w MAIN.w / 1.2 >\n"

KERNEL_TEST(rows_count_from_the_top_and_edges_are_clamped)
{
    assert_shades("A licence.\n" HOOK("MAIN") INVERSE, "", "invert", RGBA8);
    assert_shades(HOOK("MAIN") GIVES("vec4(MAIN_pos, HOOKED_pt.y, 1)"), "",
                  "expr('r = (x + 0.5) / 13; g = (y + 0.5) / 7; b = 1 / 7')", RGB8);
    assert_shades(HOOK("MAIN") GIVES("HOOKED_texOff(vec2(-1, 2))"), "",
                  "pad(1, 0, 0, 2, edge=clamp) | crop(0, 2, 13, 7)", RGB8);
    assert_shades(HOOK("MAIN") GIVES("HOOKED_texOff(vec2(0.5, 0))"), "",
                  "convolve([[0, 0, 0], [0, 0.5, 0.5], [0, 0, 0]])", RGB8);
}

KERNEL_TEST(saved_textures_are_halves_whose_alpha_is_data)
{
    assert_shades(
        HOOK("MAIN") "//!SAVE data\n//!COMPONENTS 4\n" GIVES("vec4(-4.0 * HOOKED_texOff(0).argb)")
            HOOK("MAIN") "//!BIND data\n//!SAVE MAINPRESUB\n" GIVES("data_texOff(0).gbar / -4.0"),
        "", "", RGB8);
    assert_shades(HOOK("MAIN") "//!SAVE one\n//!COMPONENTS 1\n" GIVES("vec4(0.5)")
                      HOOK("MAIN") "//!SAVE three\n" GIVES(
                          "vec4(0.5)") "//!HOOK MAIN\n//!BIND one\n//!BIND "
                                       "three\n" GIVES("vec4(one_texOff(0).rg, "
                                                       "three_texOff(0).a, 1)"),
                  "", "fill([0.5, 0, 1])", RGB8);
}

KERNEL_TEST(many_passes_take_turns_with_their_memory)
{
    const char *text = HOOK("MAIN") "//!SAVE first\n" SAME;
    for (int i = 0; i < 41; i++)
        text = test_format("%s" HOOK("MAIN") GIVES("HOOKED_texOff(0).gbra"), text);
    text = test_format("%s" HOOK("MAIN") "//!BIND first\n" GIVES(
                           "vec4(HOOKED_texOff(0).rg, first_texOff(0).b, 1)"),
                       text);
    assert_shades(text, "", "channels(brb)", RGB8);
}

KERNEL_TEST(the_output_is_twice_the_input_if_a_condition_asks)
{
    const char *text = HOOK("MAIN") "//!DESC Twice\n" DOUBLED IF_LARGER NEAREST;
    assert_shades(text, "", "resize(26, 14, method=nearest)", RGB8);
    assert_shades(text, "size=[26, 14]", "resize(26, 14, method=nearest)", RGB8);
    assert_null(strstr(kernel_log(), "notice"));
    assert_shades(text, "scale=1", "", RGB8);
    assert_contains(kernel_log(),
                    "shader.glsl does nothing: Twice runs only WHEN OUTPUT.w MAIN.w / "
                    "1.2 >, and here 13x7 is to become 13x7");
    assert_shades(HOOK("MAIN") IF_LARGER INVERSE, "", "invert", RGB8);
    assert_shades(HOOK("MAIN") "//!WHEN OUTPUT.w MAIN.w =\n" INVERSE, "", "invert", RGB8);
    assert_shades(HOOK("MAIN") "//!BIND gone\n" SAME HOOK("MAIN") INVERSE HOOK("XYZ") SAME, "",
                  "invert", RGB8);
    const char *log = kernel_log();
    assert_contains(log, "reads gone, which no pass has saved");
    assert_contains(log, "shader.glsl:8: this pass is skipped, as there is no stage XYZ");
}

/* Edges are left out, as the scaler repeats them and `resize` weighs them anew. */
static void assert_like_inside(const char *step, const char *built_in)
{
    assert_like(test_format("%s | crop(8, 8, 8, 8)", step),
                test_format("%s | crop(8, 8, 8, 8)", built_in),
                TEST_SHAPE(48, 40, PXF_U8, PXF_RGB));
}

KERNEL_TEST(the_result_is_resampled_to_a_size_that_is_asked_for)
{
    assert_like_inside(shader_step(HOOK("MAIN") INVERSE, "scale=1.5"), "invert | resize(72, 60)");
    assert_like_inside(shader_step(HOOK("MAIN") DOUBLED NEAREST, "size=[30, 50]"),
                       "resize(96, 80, method=nearest) | resize(30, 50)");
    assert_like_inside(
        shader_step(HOOK("OUTPUT") "//!WHEN OUTPUT.w NATIVE_CROPPED.w >\n" INVERSE, ""),
        "resize(96, 80) | invert");
    assert_like(test_format("%s | channels(a)", shader_step(HOOK("MAIN") DOUBLED NEAREST, "")),
                "channels(a) | resize(38, 34)", RGBA8);
}

KERNEL_TEST(offsets_are_undone)
{
#define SHIFTED "//!OFFSET 2 -1\n" GIVES("HOOKED_texOff(vec2(-2, 1))")
    assert_like_inside(shader_step(HOOK("MAIN") SHIFTED, ""), "crop(0, 0)");
    assert_like_inside(shader_step(HOOK("LUMA") SHIFTED, ""), "crop(0, 0)");
    assert_like_inside(shader_step(HOOK("CHROMA") SHIFTED, ""), "crop(0, 0)");
    assert_like_inside(shader_step(HOOK("MAIN") SHIFTED HOOK("MAIN") "//!OFFSET ALIGN\n" SAME, ""),
                       "crop(0, 0)");
    assert_like_inside(shader_step(HOOK("MAIN") SHIFTED HOOK("MAIN") DOUBLED NEAREST, ""),
                       "resize(96, 80, method=nearest)");
}

KERNEL_TEST(planes_are_made_from_rgb)
{
#define LUMA "(0.2126 * r + 0.7152 * g + 0.0722 * b)"
    assert_shades(HOOK("LUMA") SAME, "", "", RGB8);
    assert_shades(HOOK("LUMA") GIVES("0.5 * LUMA_texOff(0)"), "",
                  "expr('rgb = rgb - 0.5 * " LUMA "')", RGB8);
    assert_shades(HOOK("CHROMA") GIVES("vec4(0.5)"), "", "expr('rgb = " LUMA "')", RGB8);
    assert_shades(
        HOOK("NATIVE") "//!WHEN LUMA.w 0 >\n" GIVES("vec4(HOOKED_texOff(0).x, 0.5, 0.5, 1)"), "",
        "expr('rgb = " LUMA "')", RGB8);
    assert_shades("//!HOOK LUMA\n" HOOK("RGB") INVERSE, "", "invert", RGB8);
    assert_shades(HOOK("NATIVE") INVERSE, "", "invert", RGB8);
    assert_like(
        test_format("gray | channels(rrr) | %s", shader_step(HOOK("LUMA") DOUBLED NEAREST, "")),
        "gray | channels(rrr) | resize(26, 14, method=nearest)", RGB8);
    assert_shades(HOOK("LINEAR") GIVES("0.5 * HOOKED_texOff(0)"), "",
                  "linear | exposure(-1) | srgb", RGB8);
    assert_shades(HOOK("SIGMOID") SAME, "", "", RGB8);
}

KERNEL_TEST(a_list_of_files_is_one_pipeline)
{
    kernel_file("late.hook",
                HOOK("PREKERNEL") "//!BIND kept\n" GIVES("HOOKED_texOff(0) * kept_texOff(0)"));
    kernel_file("early.hook", HOOK("MAIN") "//!SAVE kept\n" SAME HOOK("MAIN") INVERSE);
    kernel_file("turn.glsl", "void mainImage(out vec4 o, vec2 p) {"
                             "o = texture(iChannel0, 1.0 - p / iResolution.xy); }");
    assert_like("shader(['late.hook', 'early.hook', 'turn.glsl'])",
                "expr('rgb = rgb * (1 - rgb)') | rotate(180)", RGB8);
}

KERNEL_TEST(a_compute_pass_has_its_own_groups)
{
    assert_shades(
        HOOK("MAIN") "//!COMPUTE 8 4 4 4\n"
                     "shared vec4 left[4][4];\nvoid hook() {\n"
                     "uvec2 own = gl_LocalInvocationID.xy;\n"
                     "ivec2 at = ivec2(gl_WorkGroupID.xy * uvec2(8, 4) + own * uvec2(2, 1));\n"
                     "left[own.y][own.x] = HOOKED_tex(HOOKED_map(at));\nbarrier();\n"
                     "imageStore(out_image, at, 1.0 - left[own.y][own.x]);\n"
                     "at.x++;\nimageStore(out_image, at, 1.0 - HOOKED_tex(HOOKED_map(at)));\n}\n",
        "", "invert", RGB8);
}

KERNEL_TEST(textures_come_with_the_file)
{
#define READS(name, colour) "//!HOOK MAIN\n//!BIND " name "\n" GIVES(colour) "//!TEXTURE " name "\n"
    assert_shades(
        READS("ramp", "texture(ramp, 0.5)") "//!SIZE 2\n//!FORMAT rgb8\n//!FILTER LINEAR\n"
                                            "00ff00\nFFff00\n",
        "", "fill([0.5, 1, 0])", RGB8);
    assert_shades(
        READS("halves", "texture(halves, vec2(1.25, 0))") "//!SIZE 2 1\n//!FORMAT rg16hf\n"
                                                          "//!BORDER REPEAT\n0038003c00000000\n",
        "", "fill([0.5, 1, 0])", RGB8);
    assert_shades(
        READS("floats", "texelFetch(floats, ivec3(0, 0, 1), 0)") "//!SIZE 1 1 2\n//!FORMAT r16f\n"
                                                                 "000000000000803e\n",
        "", "fill([0.25, 0, 0])", RGB8);
}

KERNEL_TEST(parameters_are_values)
{
    const char *text =
        "//!PARAM gain\n//!DESC Its gain\n//!TYPE DYNAMIC float\n//!MINIMUM 0\n//!MAXIMUM "
        "1\n0.25\n\n"
        "//!PARAM taps\n//!TYPE DEFINE\n1\n"
        "//!PARAM length\n//!TYPE CONSTANT uint\n2\n"
        "//!PARAM mode\n//!TYPE ENUM int\nsoft\nhard\n"
        "//!HOOK MAIN\n//!WHEN gain 0 > mode hard = ! *\nfloat table[length];\n#if taps > 1\n"
        "const float green = 1.0;\n#else\nconst float green = 0.0;\n#endif\n" GIVES(
            "vec4(gain, green, float(mode + soft) + float(length) / 4.0, 1)");
    assert_shades(text, "", "fill([0.25, 0, 0.5])", RGB8);
    assert_shades(text, "gain=1, taps=2, length=1", "fill([1, 1, 0.25])", RGB8);
    assert_shades(text, "mode=hard", "", RGB8);
    assert_shades(text, "gain=0", "", RGB8);
    assert_refused(text, "gain=2", PXF_ERROR_CHAIN, "from 0 to 1");
    assert_shades(HOOK("MAIN") GIVES("vec4(input_size.x / target_size.x, random < 1.0, frame, 1)"),
                  "scale=2", "resize(26, 14) | fill([0.5, 1, 0])", RGB8);
}

KERNEL_TEST(a_wrong_block_is_explained)
{
    static const char *const cases[][2] = {
        {HOOK("MAIN") SAME HOOK("MAIN") "\n" GIVES("slip"), "shader.glsl:7: "},
        {HOOK("MAIN") "//!WIDHT 2\n" SAME, "shader.glsl:3: //!WIDHT is not among"},
        {HOOK("MAIN") "//!WIDTH MAIN.w *\n" SAME,
         ":3: the formula 'MAIN.w *' has an operator with"},
        {HOOK("MAIN") "//!WHEN 1 2\n" SAME, "leaves operands unused"},
        {HOOK("MAIN") "//!WHEN strength\n" SAME, "the unknown name 'strength'"},
        {HOOK("MAIN") "//!COMPONENTS 5\n" SAME, "from 1 to 4"},
        {HOOK("MAIN") "//!OFFSET 1\n" SAME, "OFFSET takes two numbers"},
        {HOOK("MAIN") "\n//!SAVE a\n" SAME, "this block has no //!HOOK"},
        {HOOK("MAIN") SAME "//!TEXTURE a\n//!SIZE 2 2\n//!FORMAT r8\n0000\n",
         "needs 4 bytes of data"},
        {HOOK("MAIN") SAME "//!TEXTURE a\n//!SIZE 1\n//!FORMAT r8\n\nzz\n",
         ":8: a texture's data is"},
        {HOOK("MAIN") SAME "//!TEXTURE a\n//!SIZE 1\n//!FORMAT r7\n00\n", "not 'r7'"},
        {HOOK("MAIN") SAME "//!PARAM a\n//!TYPE float\n", "needs a number for its default"},
        {HOOK("MAIN") SAME "//!BUFFER a\n", "BUFFER and STORAGE blocks do not run"}};
    for (size_t i = 0; i < TEST_COUNT(cases); i++)
        assert_refused(cases[i][0], "", PXF_ERROR_KERNEL, cases[i][1]);
    assert_refused(HOOK("MAIN") "//!HEIGHT 1e9\n" SAME, "", PXF_ERROR_LIMIT, "the height of MAIN");
    const char *binds = "";
    for (int i = 0; i < 16; i++)
        binds = test_format("%s//!BIND t%d\n", binds, i);
    assert_refused(test_format(HOOK("MAIN") "%s" SAME, binds), "", PXF_ERROR_LIMIT, "16 textures");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SHADER_TEST(rows_count_from_the_top_and_edges_are_clamped),
        SHADER_TEST(saved_textures_are_halves_whose_alpha_is_data),
        SHADER_TEST(many_passes_take_turns_with_their_memory),
        SHADER_TEST(the_output_is_twice_the_input_if_a_condition_asks),
        SHADER_TEST(the_result_is_resampled_to_a_size_that_is_asked_for),
        SHADER_TEST(offsets_are_undone),
        SHADER_TEST(planes_are_made_from_rgb),
        SHADER_TEST(a_list_of_files_is_one_pipeline),
        SHADER_TEST(a_compute_pass_has_its_own_groups),
        SHADER_TEST(textures_come_with_the_file),
        SHADER_TEST(parameters_are_values),
        SHADER_TEST(a_wrong_block_is_explained),
    };
    return cmocka_run_group_tests(tests, NULL, kernel_close_device);
}
