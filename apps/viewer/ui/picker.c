/* The searchable list of filters, by their groups. */
#include "model/fitting.h"
#include "shared/text.h"
#include "ui/ui.h"
#include "ui/widgets.h"

enum { LIST_WIDTH = 540, LIST_HEIGHT = 440, NAME_CHARS = 17 };

typedef enum match { WHOLE_NAME, START_OF_NAME, IN_NAME, IN_SUMMARY, NO_MATCH } match;

typedef struct picker {
    view_ui *ui;
    GtkMenuButton *button;
    GtkWidget *search;
    GtkListBox *list;
    const char *group; /* the only one that is listed, or NULL */
    bool searching;    /* the rows are then in the order of their fit, under no headings */
    GtkWidget *groups;
    const pxf_filter_info *awaiting_file;
} picker;

static int32_t index_of(GtkListBoxRow *row)
{
    return GPOINTER_TO_INT(g_object_get_data(G_OBJECT(row), "filter"));
}

static match match_of(const picker *self, GtkListBoxRow *row)
{
    const pxf_filter_info *filter = pxf_filter_at(index_of(row));
    g_autofree char *sought = g_utf8_strdown(gtk_editable_get_text(GTK_EDITABLE(self->search)), -1);
    g_autofree char *about = g_strconcat(filter->group, " ", filter->summary, NULL);
    g_strstrip(sought);
    return g_str_equal(filter->name, sought)         ? WHOLE_NAME
           : g_str_has_prefix(filter->name, sought)  ? START_OF_NAME
           : strstr(filter->name, sought)            ? IN_NAME
           : g_str_match_string(sought, about, TRUE) ? IN_SUMMARY
                                                     : NO_MATCH;
}

static const char *group_of(GtkListBoxRow *row)
{
    return pxf_filter_at(index_of(row))->group;
}

static gboolean is_listed(GtkListBoxRow *row, void *data)
{
    const picker *self = data;
    return self->group ? g_str_equal(self->group, group_of(row)) : match_of(self, row) != NO_MATCH;
}

/* The registry's order, but the sources, which replace the picture, go last. */
static int32_t rank_of(GtkListBoxRow *row)
{
    int32_t first = 0;
    while (!g_str_equal(pxf_filter_at(first)->group, group_of(row)))
        first++;
    return g_str_equal(group_of(row), "source") ? G_MAXINT16 : first;
}

static void head_row(GtkListBoxRow *row, GtkListBoxRow *before, void *data)
{
    const picker *self = data;
    g_autofree char *group = g_ascii_strup(group_of(row), -1);
    const bool starts =
        !self->searching && (!before || !g_str_equal(group_of(row), group_of(before)));
    gtk_list_box_row_set_header(row, starts ? view_label(group, "group") : NULL);
}

static int compare_rows(GtkListBoxRow *a, GtkListBoxRow *b, void *self)
{
    int by_match = (int)match_of(self, a) - (int)match_of(self, b);
    int by_group = rank_of(a) - rank_of(b);
    return by_match ? by_match : by_group ? by_group : index_of(a) - index_of(b);
}

/* `chosen` is a group's button, or NULL to list what the search finds. */
static void relist(picker *self, GtkWidget *chosen)
{
    self->group = chosen ? g_object_get_data(G_OBJECT(chosen), "group") : NULL;
    self->searching = gtk_editable_get_text(GTK_EDITABLE(self->search))[0];
    for (GtkWidget *each = gtk_widget_get_first_child(self->groups); each;
         each = gtk_widget_get_next_sibling(each))
        view_style_if(each, "chosen", g_object_get_data(G_OBJECT(each), "group") == self->group);
    gtk_list_box_invalidate_filter(self->list);
    gtk_list_box_invalidate_sort(self->list);
    gtk_list_box_invalidate_headers(self->list);
    GtkListBoxRow *row;
    for (int i = 0; (row = gtk_list_box_get_row_at_index(self->list, i)) && !is_listed(row, self);)
        i++;
    gtk_list_box_select_row(self->list, row);
    gtk_adjustment_set_value(gtk_list_box_get_adjustment(self->list), 0);
}

static void on_search(picker *self)
{
    relist(self, NULL);
}

static void on_group(picker *self, GtkWidget *button)
{
    gtk_editable_set_text(GTK_EDITABLE(self->search), "");
    relist(self, button);
}

static void add_group(picker *self, const char *group)
{
    g_autofree char *name = g_strdup(group ? group : "all");
    name[0] = g_ascii_toupper(name[0]);
    GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "child", view_label(name, NULL),
                                     "focus-on-click", FALSE, NULL);
    g_object_set_data(G_OBJECT(button), "group", (void *)group);
    g_signal_connect_swapped(button, "clicked", G_CALLBACK(on_group), self);
    view_pack(self->groups, view_style_as(button, "flat"));
}

/* In the order of the sorted rows. */
static GtkWidget *create_groups(picker *self)
{
    self->groups = view_column(0, "groups");
    add_group(self, NULL);
    GtkListBoxRow *row, *before = NULL;
    for (int i = 0; (row = gtk_list_box_get_row_at_index(self->list, i)); i++, before = row)
        if (!before || !g_str_equal(group_of(row), group_of(before)))
            add_group(self, group_of(row));
    return self->groups;
}

static void add_with_file(void *data, const char *path)
{
    const picker *self = data;
    g_autofree char *quoted = view_text_quote(path);
    g_autofree char *step = g_strdup_printf("%s(%s)", self->awaiting_file->name, quoted);
    view_session_add(self->ui->session, step);
}

static void on_pick(picker *self, GtkListBoxRow *row)
{
    const pxf_filter_info *filter = pxf_filter_at(index_of(row));
    const pxf_param_info *first = pxf_filter_param(filter, 0);
    gtk_menu_button_popdown(self->button);
    gtk_widget_grab_focus(self->ui->canvas);
    if (first && (first->kind == PXF_PARAM_FILE || first->kind == PXF_PARAM_IMAGE)) {
        self->awaiting_file = filter;
        view_files_ask(self->ui, first->help, add_with_file, self, NULL);
    } else {
        view_fitting_add(self->ui->session, filter);
    }
}

static void on_enter(picker *self)
{
    GtkListBoxRow *row = gtk_list_box_get_selected_row(self->list);
    if (row && is_listed(row, self))
        on_pick(self, row);
}

static GtkWidget *create_row(int32_t index)
{
    const pxf_filter_info *filter = pxf_filter_at(index);
    GtkWidget *line = view_row(8, NULL);
    gtk_label_set_width_chars(GTK_LABEL(view_pack(line, view_label(filter->name, "name"))),
                              NAME_CHARS);
    view_pack(line, view_paragraph(filter->summary, "quiet"));
    GtkWidget *row =
        g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", line, "tooltip-text", filter->help, NULL);
    g_object_set_data(G_OBJECT(row), "filter", GINT_TO_POINTER(index));
    return row;
}

static GtkWidget *create_popover(picker *self)
{
    GtkWidget *column = view_column(6, "picker");
    self->search = view_pack(column, g_object_new(GTK_TYPE_SEARCH_ENTRY, "placeholder-text",
                                                  "Search the filters", NULL));
    self->list = GTK_LIST_BOX(gtk_list_box_new());
    for (int32_t i = 0; pxf_filter_at(i); i++)
        gtk_list_box_append(self->list, create_row(i));
    gtk_list_box_set_filter_func(self->list, is_listed, self, NULL);
    gtk_list_box_set_sort_func(self->list, compare_rows, self, NULL);
    gtk_list_box_set_header_func(self->list, head_row, self, NULL);
    gtk_list_box_set_placeholder(self->list, view_label("No filter matches", "hint"));
    GtkWidget *row = view_pack(column, view_row(8, NULL));
    gtk_widget_set_size_request(view_pack(row, view_scroller(GTK_WIDGET(self->list), 0)),
                                LIST_WIDTH, LIST_HEIGHT);
    view_pack(row, create_groups(self));
    g_signal_connect_swapped(self->search, "changed", G_CALLBACK(on_search), self);
    g_signal_connect_swapped(self->search, "activate", G_CALLBACK(on_enter), self);
    g_signal_connect_swapped(self->search, "stop-search", G_CALLBACK(gtk_menu_button_popdown),
                             self->button);
    g_signal_connect_swapped(self->list, "row-activated", G_CALLBACK(on_pick), self);
    return g_object_new(GTK_TYPE_POPOVER, "child", column, "has-arrow", FALSE, NULL);
}

static void before_opening(GtkMenuButton *button, void *data)
{
    picker *self = data;
    if (!self->search)
        gtk_menu_button_set_popover(button, create_popover(self));
    gtk_editable_set_text(GTK_EDITABLE(self->search), "");
    on_search(self);
}

static void open_list(void *data)
{
    const picker *self = data;
    gtk_menu_button_popup(self->button);
    gtk_widget_grab_focus(self->search);
}

GtkWidget *view_picker_create(view_ui *ui)
{
    picker *self = VIEW_UI_PART(ui, picker);
    self->ui = ui;
    self->button = g_object_new(GTK_TYPE_MENU_BUTTON, "child", gtk_label_new("+  Add a step"),
                                "direction", GTK_ARROW_UP, "tooltip-text", "Add a step (Ctrl+K)",
                                "focus-on-click", FALSE, NULL);
    gtk_menu_button_set_create_popup_func(self->button, before_opening, self, NULL);
    view_ui_offer(ui, "add", open_list, self);
    return view_style_as(GTK_WIDGET(self->button), "add");
}
