#include "model/reload.h"

#include "model/history.h"
#include "model/paths.h"
#include "shared/text.h"

#include <string.h>

char *view_session_read_chain(view_session *session, const char *file)
{
    g_autofree char *chain = NULL;
    g_autoptr(GError) error = NULL;
    size_t bytes;
    view_watch_add(session->watch, file, G_MAXINT64);
    if (!g_file_get_contents(file, &chain, &bytes, &error)) {
        view_session_notify(session, "%s", error->message);
        return NULL;
    }
    if (strlen(chain) != bytes) {
        view_session_notify(session, "%s: not a chain: it is no text file", file);
        return NULL;
    }
    g_hash_table_insert(session->chain_texts, g_strdup(file), g_strdup(chain));
    return g_steal_pointer(&chain);
}

const char *view_session_guard(const view_session *session, const char *path)
{
    if (view_path_is_same(session->subject.input, path))
        return "that would replace the input";
    const char *used = view_watch_find(session->watch, path);
    return used && !g_hash_table_contains(session->chain_texts, used)
               ? "that would replace a file that the chain reads"
               : NULL;
}

/* The steps may differ from the file by less now, or by nothing. `chain` is NULL once it has gone.
 */
static void note_saved(view_session *session, const char *chain)
{
    view_text_set(&session->document.saved, NULL);
    if (!chain)
        return;
    view_steps steps;
    view_steps_init(&steps);
    view_steps_load(&steps, session->document.file, chain, true);
    g_autofree char *fingerprint = view_steps_fingerprint(&steps);
    view_text_set(&session->document.saved, fingerprint);
    view_steps_clear(&steps);
}

/* A file that says what it did before leaves the user's changes alone. */
static void reload_chain(view_session *session, const char *file)
{
    g_autofree char *known = g_strdup(g_hash_table_lookup(session->chain_texts, file));
    g_autofree char *chain = view_session_read_chain(session, file);
    const bool is_document = g_strcmp0(file, session->document.file) == 0;
    if (is_document && (!chain || !session->document.saved)) {
        note_saved(session, chain);
        session->tell(session->user, VIEW_NEWS_STEPS);
    }
    if (!chain || g_strcmp0(chain, known) == 0)
        return;
    const bool unsaved = view_history_is_unsaved(session);
    view_history_begin(session);
    view_steps_load(&session->steps, file, chain,
                    g_str_equal(file, session->chain_files->pdata[0]));
    if (!unsaved)
        view_history_mark_saved(session);
    else if (is_document)
        note_saved(session, chain);
    session->typed = false;
    view_session_rebuild(session);
    g_autofree char *name = g_filename_display_basename(file);
    if (view_history_end(session) && unsaved)
        view_session_notify(session, "%s has changed. Undo brings back the steps as they were.",
                            name);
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
        reload_chain(session, session->chain_files->pdata[i]);
    view_session_rebuild(session);
}

void view_session_file_changed(void *data, const char *path)
{
    view_session *session = data;
    if (g_ptr_array_find_with_equal_func(session->chain_files, path, g_str_equal, NULL)) {
        reload_chain(session, path);
        return;
    }
    session->source_serial += g_strcmp0(path, session->subject.input) == 0;
    view_session_rebuild(session);
}

/* The worker cannot list a file that is missing, or one that it died of. */
static void watch_named_file(view_session *session, const view_step *step)
{
    g_autofree char *name = view_step_file(step);
    if (!name || step->off)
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
    /* One that an undo has brought back may have changed meanwhile. */
    for (guint i = 0; i < session->chain_files->len; i++)
        view_watch_add(session->watch, session->chain_files->pdata[i], 0);
    for (guint i = 0; i < session->steps.list->len; i++)
        watch_named_file(session, view_steps_at(&session->steps, i));
    if (!outline)
        return;
    for (const char *const *file = outline->files; *file; file++)
        view_watch_add(session->watch, *file, session->flight.sent_on_date);
    if (!outline->problem)
        view_watch_sweep(session->watch);
}
