#include "model/session.h"

#include "model/kinds.h"
#include "shared/text.h"

#include <string.h>

static const double DEFAULT_TIMEOUT = 20;

static void tell_nobody(G_GNUC_UNUSED void *user, G_GNUC_UNUSED view_news news)
{
}

/* Files get absolute names, so that the copied command works from any folder. */
static char *resolve_input(const char *path)
{
    pxf_video_kind kind = path ? pxf_video_detect(path) : PXF_VIDEO_NONE;
    if (!path || strcmp(path, "-") == 0 || kind == PXF_VIDEO_URL || kind == PXF_VIDEO_CAMERA ||
        g_path_is_absolute(path))
        return g_strdup(path);
    g_autofree char *folder = g_get_current_dir();
    g_autoptr(GString) prefix = g_string_new(folder);
    if (kind == PXF_VIDEO_SEQUENCE)
        g_string_replace(prefix, "%", "%%", 0);
    return g_build_filename(prefix->str, path, NULL);
}

static const char *const *resolve_bindings(const char *const *bindings)
{
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    for (; bindings && *bindings; bindings++) {
        g_auto(GStrv) sides = g_strsplit(*bindings + (**bindings == '$'), "=", 2);
        g_autofree char *file = resolve_input(sides[1]);
        g_autofree char *binding = g_strconcat(sides[0], "=", file, NULL);
        g_strv_builder_add(list, binding);
    }
    return (const char *const *)g_strv_builder_end(list);
}

bool view_session_init(view_session *session, const char *program, const view_subject *subject)
{
    const char *setting = g_getenv("PIXFUSE_VIEW_TIMEOUT");
    double timeout = setting ? g_ascii_strtod(setting, NULL) : 0;
    *session = (view_session){.link.program = program,
                              .blank = true,
                              .player.untouched = true,
                              .chain_serial = 1,
                              .source_serial = 1,
                              .timeout = timeout > 0 ? timeout : DEFAULT_TIMEOUT,
                              .tell = tell_nobody};
    if (!view_link_open(&session->link))
        return false;
    session->subject = (view_subject){resolve_input(subject->input),
                                      subject->width,
                                      subject->height,
                                      g_strdup(subject->device),
                                      resolve_bindings(subject->bindings),
                                      subject->seed};
    session->chain_files = g_ptr_array_new_with_free_func(g_free);
    session->chain_texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    session->watch = view_watch_create(view_session_file_changed, session);
    view_steps_init(&session->steps);
    view_history_start(session);
    view_session_connect(session);
    view_session_request(session);
    return true;
}

void view_session_clear(view_session *session)
{
    g_clear_handle_id(&session->sender, g_source_remove);
    g_clear_handle_id(&session->flight.watchdog, g_source_remove);
    g_clear_handle_id(&session->player.timer, g_source_remove);
    g_clear_handle_id(&session->refiner, g_source_remove);
    g_free(session->looks[VIEW_AFTER]);
    g_free(session->looks[VIEW_BEFORE]);
    g_free((char *)session->shown);
    view_link_close(&session->link);
    view_watch_destroy(session->watch);
    view_history_clear(session);
    view_steps_clear(&session->steps);
    view_wire_release(session->result_owner);
    g_ptr_array_unref(session->chain_files);
    g_hash_table_unref(session->chain_texts);
    g_strfreev((char **)session->subject.bindings);
    const char *texts[] = {session->subject.input, session->subject.device, session->chain_problem,
                           session->run_problem,   session->notice,         session->flight.kernel,
                           session->document.file, session->document.saved};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free((char *)texts[i]);
}

/* Ends a change to more than a value. */
static void rearranged(view_session *session)
{
    session->typed = false;
    view_session_rebuild(session);
    view_history_end(session);
}

void view_session_begin_drag(view_session *session)
{
    if (!session->dragging)
        view_history_begin(session);
    session->dragging = true;
}

void view_session_end_drag(view_session *session)
{
    if (!session->dragging)
        return;
    session->dragging = false;
    if (view_history_end(session))
        view_session_request(session);
}

static bool has_head(const view_steps *steps, guint from)
{
    for (guint i = from; i < steps->list->len; i++)
        if (view_is_head(view_step_kind(view_steps_at(steps, i))))
            return true;
    return false;
}

static bool ends_with_name(const view_steps *steps)
{
    for (guint i = steps->list->len; i-- > 0;)
        if (view_is_head(view_step_kind(view_steps_at(steps, i))))
            return view_steps_at(steps, i)->name[0];
    return false;
}

bool view_session_append(view_session *session, const char *chain)
{
    view_steps *steps = &session->steps;
    const guint end = steps->list->len;
    const bool named = ends_with_name(steps);
    g_autofree char *file = chain[0] == '@' ? g_canonicalize_filename(chain + 1, NULL) : NULL;
    g_autofree char *text = file ? view_session_read_chain(session, file) : NULL;
    if (file && !text)
        return false;
    view_history_begin(session);
    if (file) {
        view_steps_load(steps, file, text, session->chain_files->len == 0);
        g_ptr_array_add(session->chain_files, g_strdup(file));
    } else {
        view_steps_insert(steps, end, chain);
    }
    /* Further steps must not change a named picture, which others may read. */
    if (named && steps->list->len > end && !has_head(steps, end))
        view_steps_join(steps, end, VIEW_SEQUEL);
    rearranged(session);
    return true;
}

void view_session_add(view_session *session, const char *step)
{
    const view_steps *steps = &session->steps;
    view_session_append(session, step);
    view_session_show(session, NULL);
    view_session_select(session, view_steps_at(steps, steps->list->len - 1)->order.id);
}

bool view_session_append_all(view_session *session, const char *const *chains)
{
    view_steps *steps = &session->steps;
    for (; chains && *chains; chains++) {
        if (!view_session_append(session, *chains))
            return false;
        if (chains[1] && steps->closed && ends_with_name(steps))
            view_steps_join(steps, steps->list->len, VIEW_HEAD);
    }
    return true;
}

static bool starts_with_source(const view_steps *steps)
{
    for (guint i = 0; i < steps->list->len; i++) {
        const view_step *step = view_steps_at(steps, i);
        if (view_step_kind(step) != VIEW_STEP || step->off)
            continue;
        const pxf_filter_info *first = pxf_filter_find(step->name);
        return first && strcmp(first->group, "source") == 0;
    }
    return false;
}

/* Whether a step before the first head reads `$input`, which would not be the test card. */
static bool reads_input_early(const view_steps *steps)
{
    for (guint i = 0; i < steps->list->len; i++) {
        const view_piece *piece = &view_steps_at(steps, i)->order.piece;
        if (view_is_head(piece->kind) || view_script_reads_input(piece))
            return !view_is_head(piece->kind);
    }
    return false;
}

void view_session_add_stand_in(view_session *session)
{
    view_steps *steps = &session->steps;
    guint index = 0;
    if (!view_steps_find(steps, steps->stand_in, &index)) {
        if (session->subject.input || starts_with_source(steps))
            return;
        view_steps_insert(steps, 0, "testcard");
        steps->stand_in = steps->last_id;
    }
    if (reads_input_early(steps))
        view_steps_join(steps, index + 1, VIEW_FIRST_HEAD);
    view_session_rebuild(session);
}

void view_session_open_chain(view_session *session, const char *path)
{
    g_autofree char *file = g_canonicalize_filename(path, NULL);
    g_autofree char *text = view_session_read_chain(session, file);
    if (!text)
        return;
    view_history_begin(session);
    g_ptr_array_set_size(session->steps.list, 0);
    g_ptr_array_set_size(session->steps.retired, 0);
    session->steps.stand_in = 0;
    session->document.serial = ++session->history.documents;
    view_history_name_file(session, file);
    view_steps_load(&session->steps, file, text, true);
    view_session_add_stand_in(session);
    view_history_mark_saved(session);
    rearranged(session);
}

static void open_input(view_session *session, const char *path)
{
    g_autofree char *input = resolve_input(path);
    view_history_begin(session);
    view_text_set(&session->subject.input, input);
    session->subject.width = session->subject.height = 0;
    view_session_remove(session, session->steps.stand_in);
    session->steps.stand_in = 0;
    view_history_enter_input(session);
    view_history_end(session);
}

void view_session_open(view_session *session, const char *path)
{
    g_autofree char *step = view_file_step(path);
    if (view_file_is_chain(path))
        view_session_open_chain(session, path);
    else if (step)
        view_session_add(session, step);
    else
        open_input(session, path);
}

void view_session_retype(view_session *session, const char *chain)
{
    view_session_select(session, 0);
    view_history_begin(session);
    view_steps_retype(&session->steps, chain);
    session->typed = true;
    view_session_rebuild(session);
    view_history_end(session);
}

void view_session_set(view_session *session, int32_t id, const char *name, const char *value)
{
    view_step *step = view_steps_find(&session->steps, id, NULL);
    if (!step)
        return;
    const view_param *param = view_step_param(step, name);
    view_history_begin(session);
    if (value && param && param->kind == PXF_PARAM_FILE && !param->advanced) {
        g_autofree char *text = g_strdup_printf("%s(%s)", step->name, value);
        view_step_rewrite(step, text, true);
        rearranged(session);
        return;
    }
    view_step_set(step, name, value);
    session->typed = false;
    session->edited = true;
    view_session_request(session);
    view_history_end(session);
}

void view_session_rewrite(view_session *session, int32_t id, const char *text)
{
    view_step *step = view_steps_find(&session->steps, id, NULL);
    if (!step)
        return;
    view_history_begin(session);
    view_step_rewrite(step, text, false);
    rearranged(session);
}

bool view_session_override(view_session *session, const char *key, const char *value)
{
    session->edited = true;
    view_session_request(session);
    view_history_begin(session);
    const bool found = view_steps_override(&session->steps, key, value);
    view_history_end(session);
    return found;
}

void view_session_switch(view_session *session, int32_t id, bool on)
{
    view_step *step = view_steps_find(&session->steps, id, NULL);
    if (!step || step->off != on)
        return;
    view_history_begin(session);
    step->off = !on;
    rearranged(session);
}

void view_session_move(view_session *session, int32_t id, int32_t by)
{
    GPtrArray *list = session->steps.list;
    guint index;
    if (!view_steps_find(&session->steps, id, &index))
        return;
    gint place = CLAMP((gint)index + by, 0, (gint)list->len - 1);
    view_history_begin(session);
    g_ptr_array_insert(list, place, g_ptr_array_steal_index(list, index));
    rearranged(session);
}

void view_session_remove(view_session *session, int32_t id)
{
    guint index;
    view_history_begin(session);
    if (view_steps_find(&session->steps, id, &index))
        g_ptr_array_remove_index(session->steps.list, index);
    rearranged(session);
}

void view_session_select(view_session *session, int32_t id)
{
    if (session->selected == id)
        return;
    const view_step *cropping = view_session_cropping(session);
    session->selected = id;
    if (cropping != view_session_cropping(session))
        view_session_request(session);
    session->tell(session->user, VIEW_NEWS_STATE);
}

void view_session_use_device(view_session *session, const char *device)
{
    view_text_set(&session->subject.device, device);
    view_session_rebuild(session);
}

void view_session_compare(view_session *session, bool on)
{
    session->comparing = on;
    if (on)
        view_session_request(session);
    session->tell(session->user, VIEW_NEWS_STATE);
}
