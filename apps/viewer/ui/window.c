/* Lays out the parts. */
#include "ui/canvas.h"
#include "ui/widgets.h"

enum { WIDTH = 1280, HEIGHT = 800, SIDEBAR_WIDTH = 360 };

extern const char view_style[];

static void load_style(void)
{
    g_autoptr(GtkCssProvider) style = gtk_css_provider_new();
    gtk_css_provider_load_from_data(style, view_style, -1);
    gtk_style_context_add_provider_for_display(gdk_display_get_default(), GTK_STYLE_PROVIDER(style),
                                               GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
    /* A neutral, dark surround is what pictures are judged against. */
    g_object_set(gtk_settings_get_default(), "gtk-theme-name", "Adwaita",
                 "gtk-application-prefer-dark-theme", TRUE, NULL);
    /* Or lines of text lie between pixels, and brackets lose their tops. */
    g_object_set(gtk_settings_get_default(), "gtk-hint-font-metrics", TRUE, NULL);
}

static GtkWidget *create_stage(view_ui *ui)
{
    GtkWidget *stage = view_column(0, NULL);
    ui->canvas = view_canvas_create(ui);
    view_pack(stage, view_banners_create(ui, ui->canvas));
    view_pack(stage, view_saves_create(ui));
    view_pack(stage, view_transport_create(ui));
    view_pack(stage, view_editor_create(ui));
    return stage;
}

static GtkWidget *create_sidebar(view_ui *ui)
{
    GtkWidget *sidebar = view_column(0, "panel");
    gtk_widget_set_size_request(sidebar, SIDEBAR_WIDTH, -1);
    view_pack(sidebar, view_histogram_create(ui));
    gtk_widget_set_vexpand(view_pack(sidebar, view_cards_create(ui)), TRUE);
    view_pack(sidebar, view_picker_create(ui));
    return sidebar;
}

static GtkWidget *create_body(view_ui *ui)
{
    GtkWidget *body = view_column(0, NULL), *stage = create_stage(ui);
    view_pack(body, g_object_new(GTK_TYPE_PANED, "start-child", stage, "end-child",
                                 create_sidebar(ui), "resize-end-child", FALSE, "shrink-end-child",
                                 FALSE, "shrink-start-child", FALSE, "vexpand", TRUE, NULL));
    view_pack(body, view_status_create(ui));
    return body;
}

void view_ui_run(view_session *session)
{
    load_style();
    view_ui ui;
    view_ui_init(&ui, session);
    gtk_window_set_default_size(ui.window, WIDTH, HEIGHT);
    gtk_widget_add_css_class(GTK_WIDGET(ui.window), "viewer");
    view_actions_install(&ui);
    view_documents_install(&ui);
    gtk_window_set_titlebar(ui.window, view_header_create(&ui));
    gtk_window_set_child(ui.window, create_body(&ui));
    session->tell(&ui, VIEW_NEWS_ALL);
    gtk_widget_grab_focus(ui.canvas);
    gtk_window_present(ui.window);

    while (!ui.closed)
        g_main_context_iteration(NULL, TRUE);
    view_session_play(session, false);
    if (session->saves)
        g_printerr("pixfuse: waiting for a file to be saved\n");
    while (session->saves)
        g_main_context_iteration(NULL, TRUE);
    view_ui_clear(&ui);
}
