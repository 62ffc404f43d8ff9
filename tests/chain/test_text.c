/* Text: its layout, scripts, fields and fonts. Most cases say one thing in two ways. */
#include "chains.h"

#include <pixfuse/io.h>
#include <string.h>

enum { WIDTH = 200, HEIGHT = 90 };

#define DEJAVU "font='DejaVu Sans'"

static const pxf_image black = {
    .width = WIDTH, .height = HEIGHT, .type = PXF_U8, .layout = PXF_GRAY};

typedef struct page {
    uint8_t pixels[HEIGHT][WIDTH];
} page;

static pxf_status write_on(pxf_chain *chain, const pxf_run_options *options, page *made)
{
    pxf_image output = black;
    output.data = made->pixels;
    return pxf_chain_run_with(chain, &black, &output, options, &test_error);
}

static page written(const char *text)
{
    page made;
    pxf_chain *chain = chain_of(text);
    assert_ok(write_on(chain, NULL, &made));
    pxf_chain_destroy(chain);
    return made;
}

static pxf_rect ink_of(const page *made)
{
    int32_t left = WIDTH, top = HEIGHT, right = 0, bottom = 0;
    for (int32_t y = 0; y < HEIGHT; y++)
        for (int32_t x = 0; x < WIDTH; x++)
            if (made->pixels[y][x]) {
                left = x < left ? x : left;
                top = y < top ? y : top;
                right = x >= right ? x + 1 : right;
                bottom = y + 1;
            }
    return (pxf_rect){left, top, right - left, bottom - top};
}

static void assert_page(const page *got, const char *text)
{
    const page wanted = written(text);
    assert_true(ink_of(got).width > 0);
    if (memcmp(got, &wanted, sizeof wanted) != 0)
        test_fail("the pixels are not those of %s", text);
}

static void assert_alike(const char *one, const char *other)
{
    const page made = written(one);
    assert_page(&made, other);
}

static void assert_refused(const char *text, const char *words)
{
    page made;
    pxf_chain *chain = chain_of(text);
    assert_fails(write_on(chain, NULL, &made), PXF_ERROR_CHAIN, words);
    pxf_chain_destroy(chain);
}

static void assert_ink(const char *text, pxf_rect wanted)
{
    const page made = written(text);
    const pxf_rect got = ink_of(&made);
    if (memcmp(&got, &wanted, sizeof got) != 0)
        test_fail("%s covers %dx%d at (%d, %d)", text, got.width, got.height, got.x, got.y);
}

/* In DejaVu Sans's 2,048 units to the em, lines reach 1,901 up and 483 down, and an H advances by
 * 1,540, with its ink from 201 to 1,339 and 1,493 high. At 64 pixels a pixel is 32 units. */
static void it_sits_where_its_font_says(void **state)
{
    (void)state;
    assert_ink("text(H, 64, " DEJAVU ")", (pxf_rect){6, 13, 36, 47});
    assert_ink("text(H, 64, gravity=bottom_right, x=10, y=4, " DEJAVU ")",
               (pxf_rect){147, 23, 36, 47});
    assert_ink("text(H, 32, background=gray, gravity=center, " DEJAVU ")",
               (pxf_rect){80, 19, 39, 52});
    assert_ink("text(H, 32, background=gray, gravity=bottom_left, at=[50, 60], " DEJAVU ")",
               (pxf_rect){50, 8, 39, 52});
    assert_alike("text('one\ntwo\r\n', 32, " DEJAVU ")",
                 "text(one, 32, " DEJAVU ") | text(two, 32, y=38, " DEJAVU ")");
    assert_alike("text('a{newline}long', gravity=top_right)", "text('a\nlong', gravity=top_right)");
    assert_alike("text([a, b], at=[[3, 4], [50, 30]], x=1)",
                 "text(a, x=4, y=4) | text(b, x=51, y=30)");
    assert_alike("text('', background=white) | text(far, x=1e9) | text(a)", "text(a)");
}

/* U+202D has what follows run from left to right, and so spells the order in which it is seen. */
static void scripts_are_shaped_and_ordered(void **state)
{
    (void)state;
    assert_alike("text('\u05e9\u05dc\u05d5\u05dd')",
                 "text('\u202d\u05dd\u05d5\u05dc\u05e9\u202c')");
    assert_alike("text('ab \u05d0\u05d1 12 \u05d2 c')",
                 "text('\u202dab \u05d2 12 \u05d1\u05d0 c\u202c')");
    assert_alike("text('\u05d0 (ab)')", "text('\u202d(ab) \u05d0\u202c')");
    /* Joined Arabic letters, and a ligature, as their presentation forms. */
    assert_alike("text('\u0633\u0644\u0627\u0645', " DEJAVU ")",
                 "text('\ufeb3\ufefc\ufee1', " DEJAVU ")");
    assert_alike("text('e\u0301')", "text('\u00e9')");
    assert_alike("text('a\tb\u200d\ufe0f')", "text('a    b')");
    /* DejaVu Serif has no Hebrew, so another font stands in. */
    const page made = written("text('\u05d0', font='DejaVu Serif')");
    assert_true(ink_of(&made).width > 0);
}

static void what_cannot_be_written_is_named(void **state)
{
    (void)state;
    assert_refused("text('ok \U0010FFFD')", "no installed font has an outline for U+10FFFD");
    assert_refused("text('a\a')", "U+0007");
    assert_refused("text('caf\xe9')", "not printable UTF-8: byte 4");
    assert_refused("text([a, b], at=[1, 2])", "there are 2 strings");
    assert_refused("text('{name}')", "this input has none");
    assert_mistake("text(a, at=[1, 2, 3])", "a row [x, y]", "[1, 2, 3]");
    assert_fails(chain_try(test_format("text('%s')", repeated("a", 65537))), PXF_ERROR_CHAIN,
                 "65536 bytes");
    assert_fails(chain_try("text(a, font=missing.ttf)"), PXF_ERROR_IO, "missing.ttf");
    assert_fails(chain_try(test_format("text(a, font='%s')",
                                       test_write_text(test_temp_path("no.otf"), "no"))),
                 PXF_ERROR_FORMAT, "is not a TrueType or OpenType font");
}

static void fields_follow_each_run(void **state)
{
    (void)state;
    page made;
    pxf_chain *chain = chain_of("text('{frame} {time}\n{name} {{name}} {x}{', 14)");
    assert_int_equal(pxf_chain_uses(chain), PXF_USES_CLOCK);
    assert_ok(pxf_chain_set_path(chain, "a.b/{time}.tar.gz", &test_error));
    assert_ok(write_on(
        chain, &(pxf_run_options){.size = sizeof(pxf_run_options), .time = 3723.4567, .frame = 12},
        &made));
    assert_page(&made, "text('12 01:02:03.457\n{time}.tar {name} {x}{', 14, fields=false)");
    assert_ok(pxf_chain_set_path(chain, "b", &test_error));
    assert_ok(write_on(
        chain, &(pxf_run_options){.size = sizeof(pxf_run_options), .time = 59.9999, .frame = 13},
        &made));
    assert_page(&made, "text('13 00:01:00.000\nb {name} {x}{', 14, fields=false)");
    pxf_chain_destroy(chain);
    chain = chain_of("text('{name}') | text([])");
    assert_ok(pxf_chain_set_path(chain, "caf\xe9.png", &test_error));
    assert_ok(write_on(chain, NULL, &made));
    assert_page(&made, "text('caf\ufffd')");
    pxf_chain_destroy(chain);
}

static void a_job_names_its_input(void **state)
{
    (void)state;
    const char *input = test_temp_path("holiday.pgm"), *output = test_temp_path("out.pgm");
    const pxf_io_options sized = {.size = sizeof sized, .width = WIDTH, .height = HEIGHT};
    pxf_chain *blank = chain_of("gray"), *chain = chain_of("text('{name}')");
    assert_ok(pxf_job_run(blank, NULL, input, &sized, &test_error));
    assert_ok(pxf_job_run(chain, input, output, NULL, &test_error));
    size_t size;
    const char *file = test_read_file(output, &size);
    assert_page((const page *)(file + size - sizeof(page)), "text(holiday)");
    pxf_chain_destroy(blank);
    pxf_chain_destroy(chain);
}

static void a_fonts_file_lies_beside_its_chain(void **state)
{
    (void)state;
    const char *folder = test_temp_folder();
    assert_exits(
        test_shell("cp \"$(fc-match -f '%%{file}' 'DejaVu Serif:bold')\" '%s/own.ttf'", folder), 0);
    pxf_chain *chain, *clone;
    const pxf_chain_options options = {.size = sizeof options, .directory = folder};
    assert_ok(pxf_chain_create(NULL, "text(Own, font=own.ttf)", &options, &chain, &test_error));
    assert_ok(pxf_chain_clone(chain, NULL, &clone, &test_error));
    pxf_chain_destroy(chain);
    page made;
    assert_ok(write_on(clone, NULL, &made));
    assert_page(&made, "text(Own, font='DejaVu Serif:bold')");
    pxf_chain_destroy(clone);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_sits_where_its_font_says),
        cmocka_unit_test(scripts_are_shaped_and_ordered),
        cmocka_unit_test(what_cannot_be_written_is_named),
        cmocka_unit_test(fields_follow_each_run),
        cmocka_unit_test(a_job_names_its_input),
        cmocka_unit_test(a_fonts_file_lies_beside_its_chain),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
