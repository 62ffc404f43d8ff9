#include "worker/seconds.h"

#include <string.h>

void view_seconds_close(view_seconds *seconds)
{
    for (int32_t i = 0; i < seconds->count; i++) {
        g_free(seconds->each[i].name);
        g_free(seconds->each[i].path);
        view_source_close(&seconds->each[i].source);
    }
    g_free(seconds->each);
    *seconds = (view_seconds){0};
}

/* As in `pixfuse run`, {name} and {ext} are those of the input. */
static char *fill_pattern(const char *pattern, const char *input)
{
    GString *path = g_string_new(pattern);
    if (input && !g_file_test(pattern, G_FILE_TEST_EXISTS)) {
        g_autofree char *name = g_path_get_basename(input);
        char *dot = strrchr(name, '.');
        g_string_replace(path, "{ext}", dot ? dot + 1 : "", 0);
        if (dot && dot != name)
            *dot = 0;
        g_string_replace(path, "{name}", name, 0);
    }
    return g_string_free(path, FALSE);
}

void view_seconds_open(view_seconds *seconds, const view_subject *subject, pxf_log log)
{
    view_seconds_close(seconds);
    seconds->each = g_new0(view_second, g_strv_length((GStrv)subject->bindings));
    for (const char *const *binding = subject->bindings; *binding; binding++) {
        view_second *second = &seconds->each[seconds->count++];
        const size_t length = strcspn(*binding, "=");
        second->name = g_strndup(*binding, length);
        second->path = fill_pattern(*binding + length + 1, subject->input);
        second->moves = view_source_moves(second->path);
        if (!second->moves)
            continue;
        view_source_open(&second->source, &(view_subject){.input = second->path}, log);
        view_source_go_to(&second->source, 0, false);
    }
}

bool view_seconds_have(const view_seconds *seconds, const char *name)
{
    for (int32_t i = 0; i < seconds->count; i++)
        if (strcmp(seconds->each[i].name, name + 1) == 0)
            return true;
    return false;
}

pxf_status view_second_bind(const view_second *second, pxf_chain *chain, pxf_error *error)
{
    pxf_io_options options = {.size = sizeof options, .option_names = view_option_names};
    if (!second->moves)
        return pxf_chain_bind_file(chain, second->name, second->path, &options, error);
    if (second->source.error.status != PXF_OK)
        return (*error = second->source.error).status;
    return pxf_chain_bind(chain, second->name, &second->source.image, error);
}

pxf_status view_seconds_go_to(view_seconds *seconds, double time, pxf_chain *chain,
                              pxf_error *error)
{
    for (int32_t i = 0; i < seconds->count; i++) {
        view_second *second = &seconds->each[i];
        if (!second->moves)
            continue;
        view_source_go_to(&second->source, time, true);
        if (view_second_bind(second, chain, error) != PXF_OK)
            return error->status;
    }
    return PXF_OK;
}
