#include "model/reload.h"

#include "shared/text.h"

#include <string.h>

bool view_session_load_chain(view_session *session, const char *file)
{
    g_autofree char *chain = NULL;
    g_autoptr(GError) error = NULL;
    size_t bytes;
    view_watch_add(session->watch, file, G_MAXINT64);
    if (!g_file_get_contents(file, &chain, &bytes, &error)) {
        view_session_notify(session, "%s", error->message);
        return false;
    }
    if (strlen(chain) != bytes) {
        view_session_notify(session, "%s: not a chain: it is no text file", file);
        return false;
    }
    view_steps_load(&session->steps, file, chain);
    session->typed = false;
    view_session_rebuild(session);
    return true;
}

static bool can_be_read_again(const view_session *session)
{
    const char *input = session->subject.input;
    return session->result.moment.motion != VIEW_STREAM || !input ||
           !g_regex_match_simple("^(-$|/dev/stdin$|/dev/fd/|/proc/)", input, G_REGEX_RAW, 0);
}

void view_session_reload(view_session *session)
{
    session->source_serial += can_be_read_again(session);
    for (guint i = 0; i < session->chain_files->len; i++)
        view_session_load_chain(session, session->chain_files->pdata[i]);
    view_session_rebuild(session);
}

void view_session_file_changed(void *data, const char *path)
{
    view_session *session = data;
    if (g_ptr_array_find_with_equal_func(session->chain_files, path, g_str_equal, NULL)) {
        view_session_load_chain(session, path);
        return;
    }
    session->source_serial += g_strcmp0(path, session->subject.input) == 0;
    view_session_rebuild(session);
}

static char *named_file(const view_step *step)
{
    if (view_is_head(view_step_kind(step)))
        return view_text_unquote(view_script_start(&step->order.piece));
    const pxf_filter_info *filter = pxf_filter_find(step->name);
    const pxf_param_info *first = filter ? pxf_filter_param(filter, 0) : NULL;
    if (step->off || !first || (first->kind != PXF_PARAM_FILE && first->kind != PXF_PARAM_IMAGE))
        return NULL;
    return view_text_first_value(step->current);
}

/* The worker cannot list a file that is missing, or one that it died of. */
static void watch_named_file(view_session *session, const view_step *step)
{
    g_autofree char *name = named_file(step);
    if (!name || !name[0] || name[0] == '$')
        return;
    g_autofree char *path = g_canonicalize_filename(name, step->order.directory);
    view_watch_add(session->watch, path, G_MAXINT64);
    if (step->failed) {
        /* An include that is missing may yet appear beside it. */
        g_autofree char *folder = g_path_get_dirname(path);
        view_watch_add(session->watch, folder, G_MAXINT64);
    }
}

void view_session_watch(view_session *session, const view_outline *outline)
{
    if (session->subject.input)
        view_watch_add(session->watch, session->subject.input, G_MAXINT64);
    for (guint i = 0; i < session->chain_files->len; i++)
        view_watch_add(session->watch, session->chain_files->pdata[i], G_MAXINT64);
    for (guint i = 0; i < session->steps.list->len; i++)
        watch_named_file(session, view_steps_at(&session->steps, i));
    if (!outline)
        return;
    for (const char *const *file = outline->files; *file; file++)
        view_watch_add(session->watch, *file, session->flight.sent_on_date);
    if (!outline->problem)
        view_watch_sweep(session->watch);
}
