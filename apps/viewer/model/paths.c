#include "model/paths.h"

#include <gio/gio.h>

static char *identity(const char *path)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GFileInfo) info =
        g_file_query_info(file, G_FILE_ATTRIBUTE_ID_FILE, G_FILE_QUERY_INFO_NONE, NULL, NULL);
    return info ? g_strdup(g_file_info_get_attribute_string(info, G_FILE_ATTRIBUTE_ID_FILE)) : NULL;
}

bool view_path_is_same(const char *a, const char *b)
{
    g_autofree char *one = a ? identity(a) : NULL, *other = b ? identity(b) : NULL;
    return one && other && g_str_equal(one, other);
}

bool view_path_has_extension(const char *path, const char *extensions)
{
    g_autofree char *pattern = g_strdup_printf("\\.(%s)\\z", extensions);
    return g_regex_match_simple(pattern, path, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

char *view_path_from(const char *folder, const char *path)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GFile) above = g_file_new_for_path(folder);
    g_autoptr(GString) name = g_string_new("");
    g_autofree char *below = NULL;
    while (above && !(below = g_file_get_relative_path(above, file))) {
        g_autoptr(GFile) child = g_steal_pointer(&above);
        above = g_file_get_parent(child);
        g_string_append(name, "../");
    }
    if (!below)
        return NULL;
    g_string_append(name, g_strdelimit(below, G_DIR_SEPARATOR_S, '/'));
    /* From a linked folder, ".." leads elsewhere. */
    g_autofree char *joined = g_build_filename(folder, name->str, NULL);
    return view_path_is_same(g_file_peek_path(file), path) &&
                   g_file_test(joined, G_FILE_TEST_EXISTS)
               ? g_strdup(name->str)
               : NULL;
}
