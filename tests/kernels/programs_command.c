/* Programs from the command line: their state over frames, and their numbers in files. */
#include "kernels/kernels.h"

#include <string.h>

#define TALLY "kernel(\"../tally.cl\", total.length=2"

static const char *folder;

static int set_up(void **state)
{
    (void)state;
    kernel_device("opencl");
    kernel_file("tally.cl", "kernel void tally(read_only image2d_t image, global uint *total) {\n"
                            "int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
                            "atomic_inc(total);\n"
                            "atomic_add(total + 1, read_imageui(image, at).x);\n}\n");
    folder = test_temp_folder();
    return 0;
}

static test_result run(const char *arguments)
{
    return test_shell("cd %s && \"$PIXFUSE\" run %s", folder, arguments);
}

/* The last of a file's numbers. */
static uint32_t last_of(const char *name, const char *shape, size_t count)
{
    size_t size;
    const char *bytes = test_read_file(test_format("%s/%s", folder, name), &size);
    const size_t start = 10 + (size_t)(uint8_t)bytes[8];
    assert_contains(test_format("%.*s", (int)start - 10, bytes + 10),
                    test_format("{'descr': '<u4', 'fortran_order': False, 'shape': %s, }", shape));
    assert_int_equal(size, start + count * sizeof(uint32_t));
    uint32_t number;
    memcpy(&number, bytes + size - sizeof number, sizeof number);
    return number;
}

KERNEL_TEST(a_still_gives_its_numbers)
{
    assert_exits(run("--size 5x4 -f 'fill(\"#030303\")' -o in.png"), 0);
    assert_exits(run("in.png -f '" TALLY ")' --save total=alone.npy"), 0);
    assert_int_equal(last_of("alone.npy", "(2,)", 2), 60);
    assert_exits(run("in.png -f '$a = blur(9); $a | " TALLY ") | resize(2, 2)' -o out.png "
                     "--save a=a.png --save total=beside.npy"),
                 0);
    assert_int_equal(last_of("beside.npy", "(2,)", 2), 60);
    assert_exits(run("in.png -f '$a = invert; " TALLY ")' --save a=a.png --save 0.total=x.npy"), 2);
    assert_exits(run("in.png -f '$a = invert; " TALLY ")' --save a=a.png --save 1.total=x.npy"), 0);
    assert_int_equal(last_of("x.npy", "(2,)", 2), 60);
    assert_exits(run("in.png out.png -f '" TALLY ")' --save 'total=each/{name}.npy'"), 0);
    assert_int_equal(last_of("each/out.npy", "(2,)", 2), 12);
}

KERNEL_TEST(frames_give_an_axis_or_files)
{
    const char *frames = "--size 5x4 -f 'fill([frame/255, 0, 0]) | " TALLY;
    assert_exits(run(test_format("%s)' --frames 9 --save total=each.npy", frames)), 0);
    assert_int_equal(last_of("each.npy", "(9, 2)", 18), 8 * 20);
    assert_exits(
        run(test_format("%s, keep=total)' --frames 9 -o a.y4m --save total=sum.npy", frames)), 0);
    assert_int_equal(last_of("sum.npy", "(9, 2)", 18), 36 * 20);
    assert_exits(run(test_format("%s, keep=total)' --page 4 --save total=fourth.npy", frames)), 0);
    assert_int_equal(last_of("fourth.npy", "(2,)", 2), 6 * 20);
    assert_exits(run(test_format("%s)' --frames 3 --save total=n%%02d.npy", frames)), 0);
    assert_int_equal(last_of("n03.npy", "(2,)", 2), 2 * 20);
    assert_exits(run("a.y4m -f 'fill(white) | " TALLY ")' --save total=video.npy"), 0);
    assert_int_equal(last_of("video.npy", "(9, 2)", 18) % 255, 0);
}

KERNEL_TEST(a_mistake_leaves_no_file)
{
    const char *start = "--size 5x4 -o out.png -f '";
    assert_contains(assert_exits(run(test_format("%s" TALLY ")' --save totl=a.npy", start)), 2).err,
                    "did you mean 'total'");
    assert_contains(
        assert_exits(run(test_format("%s" TALLY ")' --save total=a.png", start)), 2).err,
        "to a .npy file");
    assert_contains(
        assert_exits(run(test_format("%s$a = " TALLY "); invert' --save total=a.npy", start)), 2)
            .err,
        "has not run");
    assert_contains(assert_exits(run("--size 5x4 --frames 3 -f 'kernel(\"../tally.cl\", "
                                     "total.length=2+frame)' --save total=a.npy"),
                                 2)
                        .err,
                    "changes its shape");
    assert_int_equal(test_count_files(folder), 0);
}

KERNEL_TEST(equal_frames_get_a_notice)
{
    kernel_device("opengl");
    kernel_file("glow.comp", "layout(rgba32f) uniform image2D glow;\n"
                             "layout(rgba32f) uniform writeonly image2D result;\n"
                             "void main() {\nivec2 at = ivec2(gl_GlobalInvocationID.xy);\n"
                             "vec4 now = imageLoad(glow, at) + 0.1;\n"
                             "imageStore(glow, at, now);\nimageStore(result, at, now);\n}\n");
    const char *start = "--size 8x8 --frames 4 -o f%d.png -f 'kernel(\"../glow.comp\"";
    assert_contains(assert_exits(run(test_format("%s)'", start)), 0).err, "keep=[glow]");
    assert_string_equal(assert_exits(run(test_format("%s, keep=[glow])'", start)), 0).err, "");
    assert_exits(run("--size 8x8 -f 'fill([0.4, 0.4, 0.4])' -o wanted.png"), 0);
    assert_exits(test_pixfuse("compare %s/f4.png %s/wanted.png", folder, folder), 0);
    assert_exits(run("--size 8x8 --page 4 -o g.png -f 'kernel(\"../glow.comp\", keep=glow)'"), 0);
    assert_exits(test_pixfuse("compare %s/g.png %s/wanted.png", folder, folder), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_still_gives_its_numbers, set_up),
        cmocka_unit_test_setup(frames_give_an_axis_or_files, set_up),
        cmocka_unit_test_setup(a_mistake_leaves_no_file, set_up),
        cmocka_unit_test_setup(equal_frames_get_a_notice, set_up),
    };
    return cmocka_run_group_tests(tests, NULL, kernel_close_device);
}
