/* Statements and named pictures: their text, their mistakes and their limits. */
#include "chain/chains.h"

#include <pthread.h>
#include <string.h>

static void assert_reads_back(const char *text, const char *wanted)
{
    pxf_chain *chain = chain_of(text), *again = chain_of(wanted);
    assert_string_equal(chain_text(chain), wanted);
    assert_string_equal(chain_text(again), wanted);
    pxf_chain_destroy(chain);
    pxf_chain_destroy(again);
}

static void the_text_keeps_the_whole_graph(void **state)
{
    (void)state;
    assert_reads_back("\xef\xbb\xbf// bloom\r\namount=0.8 ; // a variable\r\n"
                      "$glow=threshold(0.8)|blur(12);\r\nblend($glow, add, opacity=amount);\r\n",
                      "amount = 0.8; $glow = threshold(0.8) | blur(12); "
                      "blend($glow, add, opacity=amount)");
    assert_reads_back("$b = $a; $a = gray;; k = 1", "k = 1; $b = $a; $a = gray; $a");
    assert_reads_back("k = 2 * (1 + time)", "k = 2 * (1 + time);");
    assert_reads_back("previous( $input , [1, 0, 0] )|flip(chance=.5)",
                      "previous($input, start=[1, 0, 0]) | flip(chance=.5)");
    assert_reads_back("$t = blend(previous($t, start=previous($input, start=black)))",
                      "$t = blend(previous($t, start=previous($input, start=black))); $t");
    assert_reads_back("$my-mask.1 = gray; $my-mask.1 | invert",
                      "$my-mask.1 = gray; $my-mask.1 | invert");
}

static void words_of_a_release_mean_what_they_did(void **state)
{
    (void)state;
    assert_reads_back("blend($a;b)", "blend($a;b)");
    assert_reads_back("blend($1/2)", "blend($1/2)");
    assert_fails(chain_try("lut(1/2;3.cube)"), PXF_ERROR_IO, "1/2;3.cube");
    assert_fails(chain_try("blend(previous)"), PXF_ERROR_IO, "previous");
    assert_floats(chain_apply("expr('r = chance', chance=0)", FLOATS(1, 1, PXF_RGB, 1, 1, 1)),
                  FLOATS(1, 1, PXF_RGB, 0, 1, 1));
    assert_floats(
        chain_apply("expr('r = chance', chance=0, host.chance=0)", FLOATS(1, 1, PXF_RGB, 1, 1, 1)),
        FLOATS(1, 1, PXF_RGB, 1, 1, 1));
}

static void mistakes_get_a_caret(void **state)
{
    (void)state;
    assert_mistake("$a = blend($a, add)", "$a is made from itself", "$a, add");
    assert_mistake("$a = $b | gray; $b = $c; $c = blend($a, add); invert", "through $c, $b",
                   "$a, add");
    assert_mistake("$a = blend(previous($a, start=$a))", "in a circle", "$a))");
    assert_mistake("$a = gray; $a = invert", "$a is defined twice", "$a = invert");
    assert_mistake("$input = gray", "another name", "$input");
    assert_mistake("gray; invert", "nothing can use this picture", "gray");
    assert_mistake("$a = gray\nblend($a)", "or ';' after them", "blend");
    assert_mistake("glow = blur(2, edge=zero); gray", "write $glow", "glow");
    assert_mistake("$amount = 0.5; gray", "leave out the $", "$amount");
    assert_mistake("gray | $a", "can only start a statement", "$a");
    assert_mistake("blend($a | gray)", "name their picture", "| gray");
    assert_mistake("blend(previous(gray))", "a picture's $name", "gray");
    assert_mistake("blend(previous($a, first=red))", "and start", "first");
    assert_mistake("blend(previous($a, start=blak))", "did you mean 'black'", "blak");
    assert_mistake("blur(previous($a))", "must be a number", "previous");
    assert_mistake("$a = ; gray", "a filter's name", "; gray");
    assert_fails(chain_try("'missing.png' | gray"), PXF_ERROR_IO, "missing.png");
}

static pxf_status describe(pxf_chain *chain)
{
    pxf_image shape = TEST_SHAPE(8, 6, PXF_U8, PXF_RGB);
    return pxf_chain_output(chain, &shape, &shape, &test_error);
}

static void an_unknown_name_is_found_once_nothing_can_bind_it(void **state)
{
    (void)state;
    pxf_chain *chain = chain_of("$glow = blur(2); $spare = $nowhere; blend($glwo, add)");
    assert_fails(describe(chain), PXF_ERROR_CHAIN, "did you mean '$glow'");
    assert_caret("$glwo");
    const pxf_image pixel = FLOATS(1, 1, PXF_GRAY, 0);
    assert_ok(pxf_chain_bind(chain, "glwo", &pixel, &test_error));
    assert_ok(describe(chain));
    assert_fails(pxf_chain_check_names(chain, NULL, &test_error), PXF_ERROR_CHAIN, "$nowhere");
    assert_caret("$nowhere");
    assert_ok(pxf_chain_check_names(chain, (const char *[]){"nowhere", NULL}, &test_error));
    pxf_chain_destroy(chain);

    chain = chain_of("blend(previous($nothing))");
    assert_fails(describe(chain), PXF_ERROR_CHAIN, "$nothing");
    pxf_chain_destroy(chain);
}

static void a_failure_in_a_branch_names_it(void **state)
{
    (void)state;
    pxf_chain *chain = chain_of("$part = crop(0, 0, 9, 1); blend($part)");
    assert_fails(describe(chain), PXF_ERROR_CHAIN, "$part: crop: the crop reaches outside");
    assert_caret("9, 1");
    pxf_chain_destroy(chain);
}

static void assert_inserted(const char *into, int32_t step, const char *text, const char *wanted)
{
    pxf_chain *chain = chain_of(into);
    assert_ok(pxf_chain_insert(chain, step, text, NULL, &test_error));
    assert_string_equal(chain_text(chain), wanted);
    pxf_chain_destroy(chain);
}

static void an_inserted_graph_takes_what_comes_before_it(void **state)
{
    (void)state;
    assert_inserted("$a = gray; blend($a)", 0, "invert", "$a = invert | gray; blend($a)");
    assert_inserted("$a = gray", 1, "invert", "$a = gray; $a | invert");
    assert_inserted("gray", 1, "k = 2; blend($input)", "k = 2; gray | blend($input)");
    assert_inserted("gray | flip", 1, "$b = blur3; $input | blend(previous($b))",
                    "$part1 = gray; $b = $part1 | blur3; "
                    "$part1 | blend(previous($b, start=$part1)) | flip");
    assert_inserted("$part1 = gray | flip; $part1", 1, "$b = invert",
                    "$part2 = gray; $b = $part2 | invert; $part1 = $b | flip; $part1");
    assert_inserted("flip", 0, "$b = invert; blend($b)", "$b = invert; blend($b) | flip");
}

static void a_failed_change_changes_nothing(void **state)
{
    (void)state;
    static const char text[] = "k = 2; $a = gamma(k) | blend($b); $b = gray; blend($a)";
    static const char *const refused[] = {"j = 1; k = 3", "j = 1; $c = nothing", "$b = invert",
                                          "j = -1; gamma(j)"};
    pxf_chain *chain = chain_of(text);
    for (size_t i = 0; i < TEST_COUNT(refused); i++)
        assert_int_equal(pxf_chain_insert(chain, 4, refused[i], NULL, &test_error),
                         PXF_ERROR_CHAIN);
    assert_fails(pxf_chain_insert(chain, 2, "blend($a)", NULL, &test_error), PXF_ERROR_CHAIN,
                 "circle");
    assert_fails(pxf_chain_set_text(chain, 1, "file", "$a", &test_error), PXF_ERROR_CHAIN,
                 "circle");
    assert_fails(pxf_chain_set(chain, PXF_VARIABLES, "k", 0, &test_error), PXF_ERROR_CHAIN,
                 "but 'k' is 0");
    assert_fails(pxf_chain_select(chain, "c", &test_error), PXF_ERROR_CHAIN, "$c");
    assert_string_equal(chain_text(chain), text);
    assert_null(pxf_chain_param(chain, PXF_VARIABLES, 1));
    assert_string_equal(pxf_chain_read(chain, 0)->name, "$b");
    assert_ok(describe(chain));
    pxf_chain_destroy(chain);
}

static void a_chain_describes_its_graph(void **state)
{
    (void)state;
    pxf_chain *chain = chain_of("$a = gray | blur3; $a | blend(previous($m, start=$input))");
    const pxf_picture_info *named = pxf_chain_picture(chain, 0),
                           *last = pxf_chain_picture(chain, 1);
    assert_true(!strcmp(named->name, "$a") && !named->start && named->step_count == 2);
    assert_true(!last->name && !strcmp(last->start, "$a") && last->first_step == 2);
    assert_null(pxf_chain_picture(chain, 2));
    const pxf_read_info *start = pxf_chain_read(chain, 0), *old = pxf_chain_read(chain, 1);
    assert_true(start->statement == 1 && start->step == -1 && !start->unknown);
    assert_true(!strcmp(old->param, "file") && old->step == 2 && old->previous && old->unknown);
    assert_false(pxf_chain_read(chain, 2)->unknown);
    assert_null(pxf_chain_read(chain, 3));
    assert_int_equal(pxf_chain_uses(chain), PXF_USES_PREVIOUS);
    assert_ok(pxf_chain_select(chain, "a", &test_error));
    assert_string_equal(chain_text(chain), "$a = gray | blur3; $a");
    assert_int_equal(pxf_chain_uses(chain), 0);
    pxf_chain_destroy(chain);
}

static const char *ladder(const char *first, const char *rung, int count)
{
    char *text = test_keep(40 * (size_t)count + 40), *end = stpcpy(text, first);
    for (int i = 1; i < count; i++)
        end = stpcpy(end, test_format(rung, i, i - 1));
    return text;
}

static void graphs_have_limits(void **state)
{
    (void)state;
    const pxf_image pixel = FLOATS(1, 1, PXF_GRAY, 0.25F);
    assert_floats(chain_apply(ladder("$0 = invert;", "$%d = $%d | invert;", 1000), pixel), pixel);
    assert_fails(chain_try(ladder("$0 = gray;", "$%d = $%d;", 1001)), PXF_ERROR_CHAIN,
                 "at most 1000 pictures");
    assert_floats(chain_apply(test_format("%s brightness(k999 / 2000)",
                                          ladder("k0 = 1;", "k%d = k%d + 1;", 1000)),
                              pixel),
                  FLOATS(1, 1, PXF_GRAY, 0.75F));
    assert_fails(chain_try(ladder("k0 = 1;", "k%d = k%d;", 1001)), PXF_ERROR_CHAIN,
                 "at most 1000 variables");
    assert_fails(chain_try(test_format("blend(%s$a)", repeated("previous($a, ", 100000 / 13))),
                 PXF_ERROR_CHAIN, "nested too deeply");
}

static void *describe_on_thread(void *chain)
{
    return describe(chain) == PXF_OK ? chain : NULL;
}

static void a_deep_graph_fits_a_small_stack(void **state)
{
    (void)state;
    pthread_attr_t attributes;
    pthread_t thread;
    pxf_chain *chain = chain_of(ladder("$0 = invert;", "$%d = blend($%d);", 1000));
    void *described = NULL;
    test_require(!pthread_attr_init(&attributes) &&
                 !pthread_attr_setstacksize(&attributes, 256 << 10));
    test_require(!pthread_create(&thread, &attributes, describe_on_thread, chain));
    pthread_join(thread, &described);
    pthread_attr_destroy(&attributes);
    assert_non_null(described);
    pxf_chain_destroy(chain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_text_keeps_the_whole_graph),
        cmocka_unit_test(words_of_a_release_mean_what_they_did),
        cmocka_unit_test(mistakes_get_a_caret),
        cmocka_unit_test(an_unknown_name_is_found_once_nothing_can_bind_it),
        cmocka_unit_test(a_failure_in_a_branch_names_it),
        cmocka_unit_test(an_inserted_graph_takes_what_comes_before_it),
        cmocka_unit_test(a_failed_change_changes_nothing),
        cmocka_unit_test(a_chain_describes_its_graph),
        cmocka_unit_test(graphs_have_limits),
        cmocka_unit_test(a_deep_graph_fits_a_small_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
