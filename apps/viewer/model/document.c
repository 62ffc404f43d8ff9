#include "model/document.h"

#include "model/paths.h"
#include "model/session.h"
#include "shared/comments.h"
#include "shared/text.h"

#include <string.h>

bool view_document_is_ready(const view_session *session)
{
    const view_flight *flight = &session->flight;
    return !session->edited && !(flight->active && flight->edited && !flight->outlined);
}

/* The name by which a file of the step is found from `folder`; NULL if `name` is no file. One that
 * lies outside of the folder is named from there only if it was given a relative name. */
static char *rename_file(const view_step *step, const char *name, const char *folder)
{
    g_autofree char *path = g_path_is_absolute(name)
                                ? g_strdup(name)
                                : g_build_filename(step->order.directory, name, NULL);
    if (!g_file_test(path, g_path_is_absolute(name) ? G_FILE_TEST_EXISTS : G_FILE_TEST_IS_REGULAR))
        return NULL;
    g_autofree char *quoted = view_text_quote(path);
    bool was_absolute = strstr(step->order.piece.text, quoted);
    for (int32_t i = 0; i < step->order.edit_count; i++)
        was_absolute |= g_strcmp0(step->order.edits[i].value, quoted) == 0;
    g_autofree char *relative = view_path_from(folder, path);
    if (!relative || (was_absolute && g_str_has_prefix(relative, "../")))
        return g_steal_pointer(&path);
    return g_strconcat(relative[0] == '$' ? "./" : "", relative, NULL);
}

static char *rename_files(const view_step *step, const char *folder, bool *found)
{
    const pxf_filter_info *filter = pxf_filter_find(step->name);
    const pxf_param_info *first = filter ? pxf_filter_param(filter, 0) : NULL;
    bool is_prose = first && first->kind == PXF_PARAM_TEXT; /* the first string */
    GString *text = g_string_new("");
    for (const char *at = step->current, *end; *at; at = end) {
        const size_t word = view_text_word(at);
        const bool blank = (end = view_text_skip_blank(at)) > at, string = strchr("\"'", *at);
        end = blank ? end : word ? at + word : view_text_skip(at);
        const bool may_be_file = string ? !is_prose : !blank && memchr(at, '.', word);
        is_prose &= !string;
        g_autofree char *name = may_be_file ? view_text_unquote(at) : NULL;
        g_autofree char *renamed = name ? rename_file(step, name, folder) : NULL;
        g_autofree char *quoted = renamed ? view_text_quote(renamed) : NULL;
        g_string_append_len(text, quoted ? quoted : at, quoted ? -1 : end - at);
        *found |= quoted != NULL;
    }
    return g_string_free(text, FALSE);
}

/* What was written stays as it was, unless a value or the folder is another now. */
static view_piece write_piece(const view_step *step, const char *folder)
{
    const view_piece *own = &step->order.piece;
    bool has_files = false;
    g_autofree char *text = rename_files(step, folder, &has_files);
    const bool in_place = step->order.file && g_str_equal(step->order.directory, folder);
    const bool kept = !step->order.edit_count && (in_place || !has_files);
    g_autofree char *inner = view_comments_within(own->text), *still = view_comments_within(text);
    return (view_piece){
        .text = g_strdup(kept ? own->text : text),
        .kind = own->kind,
        .off = step->off,
        .lead =
            g_strconcat(kept || still[0] || !inner[0] ? "" : inner,
                        own->lead && (own->lead[0] || kept || !inner[0]) ? own->lead : "\n", NULL),
        .trail = g_strdup(own->trail)};
}

static bool refuse(view_session *session, const char *why)
{
    view_session_warn(session, "The chain is not saved: %s", why);
    return false;
}

bool view_document_save(view_session *session, const char *path)
{
    view_steps *steps = &session->steps;
    g_autofree char *file = g_canonicalize_filename(path, NULL), *folder = g_path_get_dirname(file);
    const char *obstacle = view_session_guard(session, file);
    if (obstacle)
        return refuse(session, obstacle);
    g_autoptr(GArray) pieces = view_script_pieces();
    for (guint i = 0; i < steps->list->len; i++) {
        if (view_steps_at(steps, i)->order.id == steps->stand_in)
            continue;
        view_piece piece = write_piece(view_steps_at(steps, i), folder);
        g_array_append_val(pieces, piece);
    }
    g_autofree char *body = view_script_file(pieces);
    g_autofree char *text = g_strconcat(steps->opening, body, steps->closing,
                                        body[0] || steps->closing[0] ? "\n" : "", NULL);
    g_autoptr(GFile) target = g_file_new_for_path(file);
    g_autoptr(GError) error = NULL;
    if (!g_file_replace_contents(target, text, strlen(text), NULL, FALSE, G_FILE_CREATE_NONE, NULL,
                                 NULL, &error))
        return refuse(session, error->message);

    /* The steps are now the file's, as if it had been opened. */
    view_history_name_file(session, file);
    view_steps_settle(steps, pieces, file);
    view_steps_load(steps, file, text, true);
    if (view_steps_find(steps, steps->stand_in, NULL))
        view_session_add_stand_in(session);
    g_hash_table_insert(session->chain_texts, g_strdup(file), g_strdup(text));
    view_history_mark_saved(session);
    session->typed = false;
    view_session_rebuild(session);
    view_session_notify(session, "Saved %s", file);
    return true;
}
