/* Shaders from the command line. */
#include "shaders/shaders.h"

#include <string.h>

static test_result run(const char *environment, const char *arguments)
{
    return test_shell("cd %s && %s \"$PIXFUSE\" %s", test_temp_path("."), environment, arguments);
}

static const char *succeed(const char *arguments)
{
    return assert_exits(run("", arguments), 0).out;
}

KERNEL_TEST(each_example_changes_the_picture)
{
    static const char *const examples[][2] = {{"ripple.glsl", ""},
                                              {"halftone.fs", ", pitch=4"},
                                              {"iris.glsl", ", to=\"other.png\", progress=0.5"},
                                              {"crisp.hook", ""}};
    succeed("run --size 64x48 -f 'testcard | blur3' -o card.png");
    succeed("run --size 20x20 -f 'fill(teal)' -o other.png");
    for (size_t i = 0; i < TEST_COUNT(examples); i++) {
        const char *step =
            test_format("shader(\"%s\"%s)", shader_example(examples[i][0]), examples[i][1]);
        assert_string_equal(
            assert_exits(run("", test_format("run card.png -f '%s' -o out.png", step)), 0).err, "");
        assert_exits(run("", "compare out.png card.png --tolerance 8"), 1);
    }
}

KERNEL_TEST(a_generator_makes_a_video_whose_frames_come_in_order)
{
    kernel_file("sum.fs", "/*{\"PASSES\": [{\"TARGET\": \"sum\", \"PERSISTENT\": true}]}*/\n"
                          "void main() { gl_FragColor = vec4(IMG_THIS_PIXEL(sum).r + 3.0 / 255.0,\n"
                          "TIME / 2.0, float(FRAMEINDEX) / 255.0, 1); }");
    succeed("run --size 16x16 --duration 2 --fps 10 -f 'shader(\"sum.fs\")' -o 'sum/%02d.png'");
    assert_int_equal(test_count_files(test_temp_path("sum")), 20);
    succeed("run --size 16x16 -f 'fill([60 / 255, 0.95, 19 / 255])' -o last.png");
    succeed("compare \"$(ls sum/* | tail -n 1)\" last.png");
}

KERNEL_TEST(the_first_frame_knows_the_rate)
{
    kernel_file("rate.glsl", "void mainImage(out vec4 o, vec2 p) {"
                             "o = vec4(iTimeDelta, iFrameRate / 25.0, 0, 1); }");
    succeed("run --size 8x8 --frames 2 --fps 5 -f 'shader(\"rate.glsl\")' -o 'rate%d.png'");
    succeed("run --size 8x8 -f 'fill([0.2, 0.2, 0])' -o rate.png");
    succeed("compare rate1.png rate.png");
    succeed("compare rate2.png rate.png");
}

KERNEL_TEST(a_video_goes_on_after_a_second_try_at_compiling)
{
    kernel_file("bias.glsl",
                "void mainImage(out vec4 o, vec2 p) { o = texture(iChannel0, p, 1.0); }");
    succeed("run --size 8x8 --frames 2 -f 'shader(\"bias.glsl\")' -o bias.y4m");
}

KERNEL_TEST(a_transition_joins_two_videos)
{
    succeed("run --size 16x16 --frames 6 --fps 2 -f 'fill([frame / 8, 0, 0])' -o a.y4m");
    succeed("run --size 32x24 --frames 6 --fps 2 -f 'fill([0, frame / 8, 0])' -o b.y4m");
    succeed(test_format("run a.y4m --input b=b.y4m -f 'shader(\"%s\", to=$b, progress=time/2)' "
                        "-o 'joined/%%d.png'",
                        shader_example("iris.glsl")));
    succeed("run --size 16x16 -f 'fill([0, 5 / 8, 0])' -o last.png");
    succeed("compare \"$(ls joined/* | tail -n 1)\" last.png --tolerance 2");
}

KERNEL_TEST(info_lists_what_may_be_set)
{
    const char *text = succeed(test_format("info %s", shader_example("halftone.fs")));
    assert_contains(text, "pitch       number   6 (2 to 32)\n");
    assert_contains(text, "inputImage  image    input\n");
    text = succeed(test_format("info --json %s", shader_example("ripple.glsl")));
    assert_contains(text, "\"kind\": \"shader\"");
    assert_contains(text, "\"automatic\": \"time\"");
}

KERNEL_TEST(a_second_process_compiles_nothing)
{
    const char *cache = test_format("XDG_CACHE_HOME=%s", test_temp_folder());
    const char *command = test_format("run -v --size 8x8 -f 'shader(\"%s\")' -o out.png",
                                      shader_example("halftone.fs"));
    test_result result = run(test_format("%s PIXFUSE_MODULES=/nowhere", cache), command);
    assert_contains(assert_exits(result, 1).err, "install libjson-c-dev");
    assert_contains(assert_exits(run(cache, command), 0).err, "compiled");
    assert_null(strstr(assert_exits(run(cache, command), 0).err, "compiled"));
}

/* Runs a shader that must fail and leave nothing behind, and returns the message. */
static const char *failure_of(const char *prefix, const char *body, const char *options)
{
    const char *folder = test_temp_folder();
    const char *path =
        kernel_file("bad.glsl", test_format("void mainImage(out vec4 o, vec2 p) {\n%s\n}\n", body));
    const test_result result = test_shell(
        "%s \"$PIXFUSE\" run -f 'shader(\"%s\")' -o %s/out.png %s", prefix, path, folder, options);
    assert_int_equal(test_count_files(folder), 0);
    return assert_exits(result, 1).err;
}

KERNEL_TEST(a_compile_error_leaves_no_output)
{
    assert_contains(failure_of("", "slip;", "--size 8x8"), "bad.glsl:2: ");
    assert_contains(failure_of("", "", "--size 8x8 --device cpu"), "bad.glsl is GLSL");
}

/* llvmpipe ends loops by itself, so this takes many pixels. It could hang real hardware. */
#define SLOW "for (o = p.xyxy; o.x > -2.0;) o = sin(o.yzwx) * cos(o);"

static const char *software_options(void)
{
    if (!pxf_device_describe(kernel_device("opengl"))->software)
        test_skip("the first OpenGL device is hardware");
    return "--size 2048x2048 --device opengl";
}

KERNEL_TEST(software_the_timeout_names_the_shader)
{
    const char *message = "";
    /* The time may run out before the shader has started. */
    for (int seconds = 1; seconds <= 64 && !strstr(message, "bad.glsl"); seconds *= 2) {
        message = failure_of("", SLOW, test_format("%s --timeout %d", software_options(), seconds));
        assert_contains(message, "timed out");
    }
    assert_contains(message, "bad.glsl");
}

/* A limit on the processor's time ends the child by a signal, as a fault in a driver would. */
KERNEL_TEST(software_a_crash_names_the_shader)
{
    const char *message = failure_of("ulimit -c 0; ulimit -t 4;", SLOW, software_options());
    assert_contains(message, "crashed");
    assert_contains(message, "bad.glsl");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SHADER_TEST(each_example_changes_the_picture),
        SHADER_TEST(a_generator_makes_a_video_whose_frames_come_in_order),
        SHADER_TEST(the_first_frame_knows_the_rate),
        SHADER_TEST(a_video_goes_on_after_a_second_try_at_compiling),
        SHADER_TEST(a_transition_joins_two_videos),
        SHADER_TEST(info_lists_what_may_be_set),
        SHADER_TEST(a_second_process_compiles_nothing),
        SHADER_TEST(a_compile_error_leaves_no_output),
        SHADER_TEST(software_the_timeout_names_the_shader),
        SHADER_TEST(software_a_crash_names_the_shader),
    };
    return cmocka_run_group_tests(tests, NULL, kernel_close_device);
}
