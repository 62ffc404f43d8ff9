/* The manuals agree with the filters. */
#include "filters/expr_functions.h"
#include "support/support.h"

#include <string.h>

static void the_filters_page_is_current(void **state)
{
    (void)state;
    const char *fresh = test_temp_path("filters.md");
    assert_exits(test_shell("'%s' text '%s'", test_beside_program("filters_manual"), fresh), 0);
    test_result difference = test_shell("diff '%s/filters.md' '%s'", DOCS, fresh);
    if (difference.status != 0)
        test_fail("docs/filters.md is stale; build the target docs-filters\n%s", difference.out);
}

static void its_pictures_exist(void **state)
{
    (void)state;
    int count = 0;
    for (const char *at = test_read_file(DOCS "/filters.md", NULL); (at = strstr(at, "](filters/"));
         count++) {
        at += strlen("](");
        const char *path = test_format("%s/%.*s", DOCS, (int)strcspn(at, ")"), at);
        if (!test_file_exists(path))
            test_fail("%s is missing; build the target docs-filters", path);
    }
    assert_true(count >= 80);
}

static void every_function_is_listed(void **state)
{
    (void)state;
    const char *page = test_read_file(DOCS "/expr.md", NULL);
    for (size_t i = 0; pxf_function_at(i); i++) {
        const char *name = pxf_function_at(i)->name;
        if (name[0] >= 'a' && name[0] <= 'z' && !strstr(page, test_format("`%s(", name)))
            test_fail("docs/expr.md does not list %s", name);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_filters_page_is_current),
        cmocka_unit_test(its_pictures_exist),
        cmocka_unit_test(every_function_is_listed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
