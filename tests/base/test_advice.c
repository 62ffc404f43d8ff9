/* Clauses that name options. */
#include "base/advice.h"
#include "support/check.h"

static const pxf_option_name NAMES[] = {
    {"page", NULL}, {"depth", "--depth"}, {"frames", "limit"}, {NULL, NULL}};

static void options_are_spelled_with_their_values(void **state)
{
    (void)state;
    assert_string_equal(PXF_ADVICE(NAMES, "; {page} picks"), "; page picks");
    assert_string_equal(PXF_ADVICE(NAMES, "{depth=16} or {frames=%d}.", 7),
                        "--depth 16 or limit=7.");
    assert_string_equal(pxf_option_spelling(NAMES, "frames"), "limit");
    assert_string_equal(pxf_option_spelling(NAMES, "fps"), "fps");
}

static void a_clause_goes_if_one_of_its_options_is_lacking(void **state)
{
    (void)state;
    assert_string_equal(PXF_ADVICE(NAMES, "{page} and {frame}"), "");
    assert_string_equal(PXF_ADVICE(NAMES, "{pages}"), "");
    assert_string_equal(PXF_ADVICE(NULL, "{page}"), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_are_spelled_with_their_values),
        cmocka_unit_test(a_clause_goes_if_one_of_its_options_is_lacking),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
