#include "model/steps.h"

#include "shared/comments.h"
#include "shared/text.h"

#include <string.h>

enum { MOST_RETIRED = 64 };

view_edit *view_step_edit(const view_step *step, const char *name)
{
    for (int32_t i = 0; i < step->order.edit_count; i++)
        if (strcmp(step->order.edits[i].name, name) == 0)
            return &step->order.edits[i];
    return NULL;
}

static void remove_edit(view_step *step, view_edit *edit)
{
    view_text_set(&edit->name, NULL);
    view_text_set(&edit->value, NULL);
    view_text_set(&edit->written, NULL);
    const view_edit *last = &step->order.edits[--step->order.edit_count];
    memmove(edit, edit + 1, (size_t)(last - edit) * sizeof *edit);
}

static void remove_edits(view_step *step)
{
    while (step->order.edit_count)
        remove_edit(step, step->order.edits);
}

#define OWNED_TEXTS(step)                                                                          \
    {                                                                                              \
        &(step)->order.piece.text, &(step)->order.piece.lead, &(step)->order.piece.trail,          \
            &(step)->order.directory, &(step)->order.file, &(step)->name, &(step)->current,        \
            &(step)->origin                                                                        \
    }

static void free_step(void *data)
{
    view_step *step = data;
    remove_edits(step);
    g_free(step->order.edits);
    const char **texts[] = OWNED_TEXTS(step);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        view_text_set(texts[i], NULL);
    view_wire_release(step->sketch_owner);
    g_free(step);
}

static void *copy_step(const void *original, G_GNUC_UNUSED void *user)
{
    view_step *step = g_memdup2(original, sizeof *step);
    const char **texts[] = OWNED_TEXTS(step);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = g_strdup(*texts[i]);
    view_order *order = &step->order;
    order->edits = g_memdup2(order->edits, (size_t)order->edit_count * sizeof(view_edit));
    for (int32_t i = 0; i < order->edit_count; i++) {
        view_edit *edit = &order->edits[i];
        edit->name = g_strdup(edit->name);
        edit->value = g_strdup(edit->value);
        edit->written = g_strdup(edit->written);
    }
    if (step->sketch_owner)
        view_wire_retain(step->sketch_owner);
    return step;
}

void view_steps_init(view_steps *steps)
{
    *steps = (view_steps){.list = g_ptr_array_new_with_free_func(free_step),
                          .retired = g_ptr_array_new_with_free_func(free_step),
                          .directory = g_get_current_dir(),
                          .opening = g_strdup(""),
                          .closing = g_strdup("")};
}

void view_steps_clear(view_steps *steps)
{
    g_ptr_array_unref(steps->list);
    g_ptr_array_unref(steps->retired);
    g_free(steps->directory);
    view_text_set(&steps->opening, NULL);
    view_text_set(&steps->closing, NULL);
}

void view_steps_copy(view_steps *copy, const view_steps *steps)
{
    *copy = *steps;
    copy->list = g_ptr_array_copy(steps->list, copy_step, NULL);
    copy->retired = g_ptr_array_copy(steps->retired, copy_step, NULL);
    copy->directory = g_strdup(steps->directory);
    copy->opening = g_strdup(steps->opening);
    copy->closing = g_strdup(steps->closing);
}

static const char *comment_in(const char *text)
{
    return text && strstr(text, "//") ? text : "";
}

char *view_steps_fingerprint(const view_steps *steps)
{
    GString *text = g_string_append(g_string_new(steps->opening), steps->closing);
    for (guint i = 0; i < steps->list->len; i++) {
        const view_step *step = view_steps_at(steps, i);
        const view_order *order = &step->order;
        if (order->id == steps->stand_in)
            continue;
        g_string_append_printf(text, "%d %s%s%s\n", step->off, comment_in(order->piece.lead),
                               order->piece.text, comment_in(order->piece.trail));
        for (int32_t e = 0; e < order->edit_count; e++) {
            const view_edit *edit = &order->edits[e];
            if (!edit->written || g_strcmp0(edit->value, edit->written) != 0)
                g_string_append_printf(text, " %s=%s\n", edit->name,
                                       edit->value ? edit->value : "");
        }
    }
    return g_string_free(text, FALSE);
}

view_step *view_steps_find(const view_steps *steps, int32_t id, guint *index)
{
    for (guint i = 0; i < steps->list->len; i++) {
        if (view_steps_at(steps, i)->order.id != id)
            continue;
        if (index)
            *index = i;
        return view_steps_at(steps, i);
    }
    return NULL;
}

const view_param *view_step_param(const view_step *step, const char *name)
{
    for (int32_t i = 0; step->sketch && i < step->sketch->param_count; i++)
        if (strcmp(step->sketch->params[i].name, name) == 0)
            return &step->sketch->params[i];
    return NULL;
}

char *view_step_file(const view_step *step)
{
    const char *start = view_script_start(&step->order.piece);
    if (view_is_head(view_step_kind(step)))
        return start[0] == '"' || start[0] == '\'' ? view_text_unquote(start) : NULL;
    const pxf_filter_info *filter = pxf_filter_find(step->name);
    const pxf_param_info *first = filter ? pxf_filter_param(filter, 0) : NULL;
    if (view_step_kind(step) != VIEW_STEP || !first ||
        (first->kind != PXF_PARAM_FILE && first->kind != PXF_PARAM_IMAGE))
        return NULL;
    char *name = view_text_first_value(step->current);
    if (name && (!name[0] || name[0] == '$' || g_str_equal(name, "previous")))
        g_clear_pointer(&name, g_free);
    return name;
}

void view_step_set(view_step *step, const char *name, const char *value)
{
    view_order *order = &step->order;
    view_edit *old = view_step_edit(step, name),
              edit = {g_strdup(name), g_strdup(value), NULL, false, false};
    const view_param *param = view_step_param(step, name);
    edit.written = g_strdup(param ? param->written : NULL);
    if (old)
        remove_edit(step, old);
    order->edits = g_renew(view_edit, order->edits, order->edit_count + 1);
    order->edits[order->edit_count++] = edit;
}

/* The one step that is named so, or has this index; a negative one counts from the end. */
static view_step *find_addressed(const view_steps *steps, int32_t kind, const char *word)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    gint64 index = 0;
    const bool numbered = g_ascii_string_to_signed(word, 10, G_MININT, G_MAXINT, &index, NULL);
    for (guint i = 0; i < steps->list->len; i++) {
        view_step *step = view_steps_at(steps, i);
        if (view_step_kind(step) == kind &&
            (numbered ? kind == VIEW_STEP : g_str_equal(step->name, word)))
            g_ptr_array_add(found, step);
    }
    index += index < 0 ? found->len : 0;
    return index >= 0 && index < found->len && (numbered || found->len == 1) ? found->pdata[index]
                                                                             : NULL;
}

bool view_steps_override(view_steps *steps, const char *key, const char *value)
{
    g_auto(GStrv) parts = g_strsplit(key, ".", 2);
    view_step *step =
        key[0] ? find_addressed(steps, parts[1] ? VIEW_STEP : VIEW_VARIABLE, parts[0]) : NULL;
    if (!step)
        return false;
    view_step_set(step, parts[1] ? parts[1] : key, value);
    step->order.edits[step->order.edit_count - 1].insists = true;
    return true;
}

void view_step_rewrite(view_step *step, const char *text, bool keep_edits)
{
    view_text_set(&step->order.piece.text, text);
    view_text_set(&step->current, text);
    view_text_set(&step->order.file, NULL);
    if (!keep_edits)
        remove_edits(step);
}

char *view_step_notices(const view_step *step, bool remarks)
{
    GString *lines = g_string_new("");
    const bool current = step->sketch && !step->off && !step->failed;
    for (int32_t i = 0; current && i < step->sketch->notice_count; i++) {
        const view_notice *notice = &step->sketch->notices[i];
        if (!notice->remark != remarks)
            g_string_append_printf(lines, "%s%s", lines->len ? "\n" : "", notice->text);
    }
    /* A file's whole path would leave no room for the rest. */
    g_autofree char *file = lines->len ? view_step_file(step) : NULL;
    g_autofree char *name = file ? g_path_get_basename(file) : NULL;
    if (file)
        g_string_replace(lines, file, name, 0);
    return g_string_free(lines, FALSE);
}

/* --- From text --- */

static void place_step(view_step *step, const view_piece *piece)
{
    step->order.piece.line = piece->line;
    step->order.piece.column = piece->column;
}

/* The editor does not show comments, so typing there can only add them. */
static void annotate(view_step *step, const view_piece *piece, const char *file)
{
    view_piece *own = &step->order.piece;
    if (file || comment_in(piece->lead)[0])
        view_text_set(&own->lead, piece->lead);
    if (file || piece->trail)
        view_text_set(&own->trail, piece->trail);
    /* Like a value, a switch survives a reload unless the file has changed it. */
    if (file && own->off != piece->off)
        step->off = own->off = piece->off;
}

static void write_step(view_steps *steps, view_step *step, const view_piece *piece,
                       const char *file)
{
    g_autofree char *name = view_script_name(piece);
    g_autofree char *folder = file ? g_path_get_dirname(file) : NULL;
    view_text_set(&step->name, name);
    view_text_set(&step->current, piece->text);
    view_text_set(&step->order.piece.text, piece->text);
    view_text_set(&step->order.file, file);
    view_text_set(&step->order.directory, file ? folder : steps->directory);
    step->order.piece.kind = piece->kind;
    place_step(step, piece);
}

static view_step *new_step(view_steps *steps, const view_piece *piece, const char *file)
{
    view_step *step = g_new0(view_step, 1);
    step->order.id = ++steps->last_id;
    step->origin = g_strdup(file);
    write_step(steps, step, piece, file);
    annotate(step, piece, file);
    return step;
}

void view_steps_insert(view_steps *steps, guint index, const char *chain)
{
    g_autoptr(GArray) pieces = view_comments_split(chain);
    steps->closed = view_script_is_closed(chain);
    for (guint i = 0; i < pieces->len; i++)
        g_ptr_array_insert(steps->list, (gint)(index + i),
                           new_step(steps, &g_array_index(pieces, view_piece, i), NULL));
}

void view_steps_join(view_steps *steps, guint index, view_piece_kind kind)
{
    g_ptr_array_insert(steps->list, (gint)index,
                       new_step(steps, &(view_piece){.text = "", .kind = kind}, NULL));
}

static bool is_of_kind(const view_step *step, const view_piece *piece)
{
    return MIN(view_step_kind(step), VIEW_HEAD) == MIN(piece->kind, VIEW_HEAD);
}

static bool is_unchanged(const view_steps *steps, const view_step *step, const view_piece *piece,
                         const char *file)
{
    const view_piece *own = &step->order.piece;
    if (!is_of_kind(step, piece))
        return false;
    if (file)
        return g_strcmp0(step->origin, file) == 0 && strcmp(own->text, piece->text) == 0;
    g_autofree char *shown = view_text_shorten(step->current, steps->directory);
    /* Where the shown text has another name for `$input`, that name is now the step's own. */
    return !step->off && strcmp(shown, piece->text) == 0 &&
           view_script_reads_input(own) == view_script_reads_input(piece);
}

static view_step *take_unchanged(const view_steps *steps, GPtrArray *from, const view_piece *piece,
                                 const char *file)
{
    for (guint i = 0; i < from->len; i++)
        if (is_unchanged(steps, from->pdata[i], piece, file))
            return g_ptr_array_steal_index(from, i);
    return NULL;
}

/* A step of the same filter lives on with the new text. What is typed overrules the controls; in
 * a file, only the values that changed there do. */
static view_step *take_namesake(view_steps *steps, GPtrArray *from, const view_piece *piece,
                                const char *file)
{
    g_autofree char *name = view_script_name(piece);
    for (guint i = 0; i < from->len; i++) {
        view_step *step = from->pdata[i];
        if (!is_of_kind(step, piece) || strcmp(step->name, name) != 0 || (step->off && !file))
            continue;
        write_step(steps, step, piece, file);
        if (!file)
            remove_edits(step);
        for (int32_t e = 0; e < step->order.edit_count; e++)
            step->order.edits[e].yields = true;
        return g_ptr_array_steal_index(from, i);
    }
    return NULL;
}

/* Whether typing its text again would not bring back all of it. */
static bool is_more_than_text(const view_steps *steps, const view_step *step)
{
    const view_piece *piece = &step->order.piece;
    return step->order.edit_count || step->origin || step->order.id == steps->stand_in ||
           comment_in(piece->lead)[0] || comment_in(piece->trail)[0];
}

static void retire(view_steps *steps, GPtrArray *old)
{
    while (old->len) {
        view_step *step = g_ptr_array_steal_index(old, 0);
        if (is_more_than_text(steps, step))
            g_ptr_array_insert(steps->retired, 0, step);
        else
            free_step(step);
    }
    g_ptr_array_set_size(steps->retired, (gint)MIN(steps->retired->len, MOST_RETIRED));
}

/* A step for each piece. Those that live on are taken out of `old`. */
static GPtrArray *renew(view_steps *steps, GPtrArray *old, const GArray *pieces, const char *file)
{
    GPtrArray *renewed = g_ptr_array_new();
    for (guint i = 0; i < pieces->len; i++) {
        const view_piece *piece = &g_array_index(pieces, view_piece, i);
        view_step *step = take_unchanged(steps, old, piece, file);
        g_ptr_array_add(renewed, step ? step : take_unchanged(steps, steps->retired, piece, file));
    }
    for (guint i = 0; i < pieces->len; i++) {
        const view_piece *piece = &g_array_index(pieces, view_piece, i);
        view_step *step = renewed->pdata[i];
        step = step ? step : take_namesake(steps, old, piece, file);
        step = step || file ? step : take_namesake(steps, steps->retired, piece, NULL);
        renewed->pdata[i] = step = step ? step : new_step(steps, piece, file);
        step->order.piece.kind = piece->kind;
        annotate(step, piece, file);
        if (file || !step->order.file)
            place_step(step, piece);
    }
    return renewed;
}

/* Puts the pieces in the places of the steps that they replace. The others stay between their
 * neighbours, and so in their statements. */
static void merge(view_steps *steps, const GArray *pieces, const char *file)
{
    g_autoptr(GPtrArray) old = g_ptr_array_new();
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < steps->list->len;) {
        const view_step *step = view_steps_at(steps, i);
        if (file ? g_strcmp0(step->origin, file) != 0 : step->off) {
            i++;
            continue;
        }
        g_ptr_array_add(old, g_ptr_array_steal_index(steps->list, i));
        g_array_append_val(places, i);
    }
    g_autoptr(GPtrArray) gone = g_ptr_array_copy(old, NULL, NULL);
    g_autoptr(GPtrArray) renewed = renew(steps, gone, pieces, file);
    guint others_before = places->len ? g_array_index(places, guint, 0) : steps->list->len;
    for (guint i = 0, next = 0; i < renewed->len; i++) {
        /* A new step has the place of one that has gone, if that is the next. */
        guint was = next;
        if (g_ptr_array_find(old, renewed->pdata[i], &was) ||
            (next < old->len && g_ptr_array_find(gone, old->pdata[next], NULL))) {
            others_before = MAX(others_before, g_array_index(places, guint, was));
            next = was + 1;
        }
        g_ptr_array_insert(steps->list, (gint)(others_before + i), renewed->pdata[i]);
    }
    retire(steps, gone);
}

void view_steps_load(view_steps *steps, const char *file, const char *chain, bool first)
{
    g_autofree char *opening = NULL, *closing = NULL;
    g_autoptr(GArray) pieces = view_comments_split_file(chain, &opening, &closing);
    if (first) {
        view_text_set(&steps->opening, opening);
        view_text_set(&steps->closing, closing);
    } else if (pieces->len) {
        view_piece *head = &g_array_index(pieces, view_piece, 0), *tail = head + pieces->len - 1;
        g_autofree char *lead = g_strconcat("\n", opening, head->lead + 1, NULL);
        g_autofree char *trail = g_strconcat(tail->trail ? tail->trail : "", closing, NULL);
        view_text_set(&head->lead, lead);
        view_text_set(&tail->trail, trail[0] ? trail : NULL);
    }
    steps->closed = view_script_is_closed(chain);
    merge(steps, pieces, file);
}

void view_steps_give_to(view_steps *steps, const char *file)
{
    for (guint i = 0; i < steps->list->len; i++)
        if (view_steps_at(steps, i)->order.id != steps->stand_in)
            view_text_set(&view_steps_at(steps, i)->origin, file);
}

void view_steps_settle(view_steps *steps, const GArray *pieces, const char *file)
{
    g_ptr_array_set_size(steps->retired, 0);
    for (guint i = 0, next = 0; i < steps->list->len; i++) {
        view_step *step = view_steps_at(steps, i);
        if (step->order.id == steps->stand_in)
            continue;
        remove_edits(step);
        write_step(steps, step, &g_array_index(pieces, view_piece, next++), file);
        step->order.piece.off = step->off;
    }
}

void view_steps_retype(view_steps *steps, const char *chain)
{
    g_autoptr(GArray) pieces = view_comments_split(chain);
    merge(steps, pieces, NULL);
}

char *view_steps_text(const view_steps *steps)
{
    g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(view_piece));
    for (guint i = 0; i < steps->list->len; i++) {
        const view_step *step = view_steps_at(steps, i);
        const view_piece piece = {.text = step->current, .kind = view_step_kind(step)};
        if (!step->off)
            g_array_append_val(pieces, piece);
    }
    g_autofree char *variables = view_script_variables(pieces, false);
    g_autofree char *statements = view_script_statements(pieces, false);
    return g_strconcat(variables, variables[0] && statements[0] ? " " : "", statements, NULL);
}

/* --- From the worker --- */

/* The edit goes back to the value that the chain still has. */
static void take_back(view_step *step, const view_edit *refused)
{
    view_edit *edit = view_step_edit(step, refused->name);
    if (!edit || g_strcmp0(edit->value, refused->value) != 0)
        return;
    const view_param *param = view_step_param(step, refused->name);
    if (param && g_strcmp0(param->value, param->written) != 0)
        view_text_set(&edit->value, param->value);
    else
        remove_edit(step, edit);
}

/* A rebuild's first outline has no sizes or notices yet, and cards must not flicker for it. */
static bool says_less(const view_sketch *sketch, const view_sketch *old)
{
    bool less = old && old->input_width && !sketch->input_width && !sketch->refused_count &&
                g_str_equal(sketch->text, old->text) && sketch->param_count == old->param_count;
    for (int32_t i = 0; less && i < sketch->param_count; i++)
        less = g_str_equal(sketch->params[i].name, old->params[i].name);
    return less;
}

void view_steps_hear(view_steps *steps, const view_outline *outline, view_wire *owner)
{
    for (int32_t i = 0; i < outline->sketch_count; i++) {
        const view_sketch *sketch = &outline->sketches[i];
        view_step *step = view_steps_find(steps, sketch->id, NULL);
        if (!step)
            continue;
        step->failed = !sketch->text;
        if (step->failed)
            continue;
        view_text_set(&step->current, sketch->text);
        if (says_less(sketch, step->sketch))
            continue;
        view_wire_release(step->sketch_owner);
        step->sketch_owner = view_wire_retain(owner);
        step->sketch = sketch;
        for (int32_t r = 0; r < sketch->refused_count; r++)
            take_back(step, &sketch->refused[r]);
    }
}
