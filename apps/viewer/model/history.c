#include "model/history.h"

#include "model/player.h"
#include "shared/text.h"

enum { MOST_CHANGES = 1000 };

struct view_snapshot {
    view_steps steps;
    GPtrArray *chain_files;
    view_document document;
    const char *input;
    int32_t width, height;
};

static void *copy_text(const void *text, G_GNUC_UNUSED void *user)
{
    return g_strdup(text);
}

static view_snapshot *take(const view_session *session)
{
    const view_document *document = &session->document;
    view_snapshot *snapshot = g_new(view_snapshot, 1);
    *snapshot = (view_snapshot){
        .chain_files = g_ptr_array_copy(session->chain_files, copy_text, NULL),
        .document = {g_strdup(document->file), g_strdup(document->saved), document->serial},
        .input = g_strdup(session->subject.input),
        .width = session->subject.width,
        .height = session->subject.height};
    view_steps_copy(&snapshot->steps, &session->steps);
    return snapshot;
}

static void drop(void *data)
{
    view_snapshot *snapshot = data;
    view_steps_clear(&snapshot->steps);
    g_ptr_array_unref(snapshot->chain_files);
    view_text_set(&snapshot->document.file, NULL);
    view_text_set(&snapshot->document.saved, NULL);
    view_text_set(&snapshot->input, NULL);
    g_free(snapshot);
}

/* No file holds the stand-in, but it is moved, switched and removed as any step is. */
static gint64 stand_in_state(const view_steps *steps)
{
    guint index;
    const view_step *step = view_steps_find(steps, steps->stand_in, &index);
    return step ? 2 * (gint64)index + step->off : -1;
}

static bool is_present(const view_session *session, const view_snapshot *snapshot)
{
    g_autofree char *then = view_steps_fingerprint(&snapshot->steps);
    g_autofree char *now = view_steps_fingerprint(&session->steps);
    return g_str_equal(then, now) && g_strcmp0(snapshot->input, session->subject.input) == 0 &&
           stand_in_state(&snapshot->steps) == stand_in_state(&session->steps) &&
           snapshot->document.serial == session->document.serial;
}

static void restore(view_session *session, view_snapshot *snapshot)
{
    const bool new_input = g_strcmp0(snapshot->input, session->subject.input) != 0;
    const view_snapshot present = {
        session->steps, session->chain_files, session->document, session->subject.input, 0, 0};
    snapshot->steps.last_id = session->steps.last_id;
    if (snapshot->document.serial == session->document.serial)
        view_text_set(&snapshot->document.saved, session->document.saved);
    session->steps = snapshot->steps;
    session->chain_files = snapshot->chain_files;
    session->document = snapshot->document;
    session->subject.input = snapshot->input;
    session->subject.width = snapshot->width;
    session->subject.height = snapshot->height;
    *snapshot = present;
    drop(snapshot);
    session->typed = false;
    if (new_input)
        view_history_enter_input(session);
    view_session_rebuild(session);
}

void view_history_enter_input(view_session *session)
{
    session->source_serial++;
    session->blank = true;
    view_session_play(session, false);
    session->player = (view_player){.untouched = true, .sought = true};
    session->tell(session->user, VIEW_NEWS_INPUT);
}

void view_history_clear(view_session *session)
{
    view_history *history = &session->history;
    g_queue_clear_full(&history->past, drop);
    g_queue_clear_full(&history->future, drop);
    g_clear_pointer(&history->opening, drop);
    history->depth = 0;
}

void view_history_start(view_session *session)
{
    view_history_clear(session);
    view_history_mark_saved(session);
}

void view_history_begin(view_session *session)
{
    if (session->history.depth++ == 0)
        session->history.opening = take(session);
}

bool view_history_end(view_session *session)
{
    view_history *history = &session->history;
    if (--history->depth > 0)
        return false;
    view_snapshot *before = g_steal_pointer(&history->opening);
    if (is_present(session, before)) {
        drop(before);
        return false;
    }
    g_queue_push_head(&history->past, before);
    if (history->past.length > MOST_CHANGES)
        drop(g_queue_pop_tail(&history->past));
    g_queue_clear_full(&history->future, drop);
    session->tell(session->user, VIEW_NEWS_STEPS);
    return true;
}

/* A value that the engine has refused leaves a snapshot that is no different. */
static bool has_other(const view_session *session, const GQueue *snapshots)
{
    for (const GList *each = snapshots->head; each; each = each->next)
        if (!is_present(session, each->data))
            return true;
    return false;
}

static void travel(view_session *session, GQueue *from, GQueue *to)
{
    if (session->history.depth > 0 || !has_other(session, from))
        return;
    while (is_present(session, from->head->data))
        drop(g_queue_pop_head(from));
    g_queue_push_head(to, take(session));
    restore(session, g_queue_pop_head(from));
}

bool view_history_can_undo(const view_session *session)
{
    return has_other(session, &session->history.past);
}

bool view_history_can_redo(const view_session *session)
{
    return has_other(session, &session->history.future);
}

void view_history_undo(view_session *session)
{
    travel(session, &session->history.past, &session->history.future);
}

void view_history_redo(view_session *session)
{
    travel(session, &session->history.future, &session->history.past);
}

bool view_history_is_unsaved(const view_session *session)
{
    g_autofree char *now = view_steps_fingerprint(&session->steps);
    return g_strcmp0(now, session->document.saved) != 0 && (now[0] || session->document.file);
}

void view_history_mark_saved(view_session *session)
{
    g_autofree char *now = view_steps_fingerprint(&session->steps);
    view_text_set(&session->document.saved, now);
}

static void name_file(view_steps *steps, GPtrArray *chain_files, view_document *document,
                      const char *file)
{
    view_steps_give_to(steps, file);
    g_ptr_array_set_size(chain_files, 0);
    g_ptr_array_add(chain_files, g_strdup(file));
    view_text_set(&document->file, file);
}

void view_history_name_file(view_session *session, const char *file)
{
    const GQueue *queues[] = {&session->history.past, &session->history.future};
    for (size_t i = 0; i < G_N_ELEMENTS(queues); i++) {
        for (const GList *each = queues[i]->head; each; each = each->next) {
            view_snapshot *snapshot = each->data;
            if (snapshot->document.serial == session->document.serial)
                name_file(&snapshot->steps, snapshot->chain_files, &snapshot->document, file);
        }
    }
    name_file(&session->steps, session->chain_files, &session->document, file);
}
