/* The disk cache on its own. */
#include "base/cache.h"
#include "support/support.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *use_new_folder(void)
{
    const char *root = test_format("%s/not/yet/made", test_temp_folder());
    setenv("XDG_CACHE_HOME", root, 1);
    return test_format("%s/pixfuse", root);
}

static pxf_text text_of(const char *string)
{
    return (pxf_text){.data = (char *)string, .length = strlen(string)};
}

static void store(const char *key, const char *value)
{
    pxf_text key_text = text_of(key), value_text = text_of(value);
    pxf_cache_store(&key_text, &value_text);
}

static const char *load(const char *key)
{
    pxf_text key_text = text_of(key), value = {0};
    const char *found = pxf_cache_load(&key_text, &value) ? test_format("%s", value.data) : "miss";
    pxf_text_free(&value);
    return found;
}

static void any_damage_is_a_miss(void **state)
{
    (void)state;
    const char *folder = use_new_folder();
    assert_string_equal(load("key"), "miss");
    store("key", "value");
    const char *path = test_shell("printf %%s %s/*", folder).out;
    size_t size;
    char *bytes = test_read_file(path, &size);
    for (size_t i = 0; i < size; i++) {
        test_write_file(path, bytes, i);
        assert_string_equal(load("key"), "miss");
        bytes[i] ^= 1;
        test_write_file(path, bytes, size);
        assert_string_equal(load("key"), "miss");
        bytes[i] ^= 1;
    }
    store("key", "value");
    assert_string_equal(load("key"), "value");
}

static void processes_never_see_half_an_entry(void **state)
{
    (void)state;
    const char *folder = use_new_folder();
    const char *values[] = {test_format("%050000d", 1), test_format("%90000d", 2)};
    store("key", values[0]);
    for (int child = 0; child < 2; child++) {
        if (fork() != 0)
            continue;
        bool whole = true;
        for (int i = 0; i < 40; i++) {
            store("key", values[child]);
            const char *found = load("key");
            whole &= !strcmp(found, values[0]) || !strcmp(found, values[1]);
        }
        _exit(!whole);
    }
    for (int child = 0, status = -1; child < 2; child++) {
        assert_true(wait(&status) > 0);
        assert_int_equal(status, 0);
    }
    assert_int_equal(test_count_files(folder), 1);
}

static void the_least_recently_used_go_first(void **state)
{
    (void)state;
    const char *folder = use_new_folder(), *value = test_format("%100000d", 1);
    store("a", value);
    store("b", value);
    assert_exits(test_shell("cd %s && touch notes.txt && touch -d 2001-01-01 *", folder), 0);
    assert_string_equal(load("a"), value);
    pxf_cache_trim(150000);
    assert_string_equal(load("a"), value);
    assert_string_equal(load("b"), "miss");
    assert_true(test_file_exists(test_format("%s/notes.txt", folder)));
}

static void an_unwritable_folder_keeps_nothing(void **state)
{
    (void)state;
    setenv("XDG_CACHE_HOME", "/dev/null", 1);
    assert_false(pxf_cache_writable());
    store("key", "value");
    assert_string_equal(load("key"), "miss");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_damage_is_a_miss),
        cmocka_unit_test(processes_never_see_half_an_entry),
        cmocka_unit_test(the_least_recently_used_go_first),
        cmocka_unit_test(an_unwritable_folder_keeps_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
