/* The window and its parts. A part acts on the session, and learns of every change, its own
 * included, from the session's news. */
#ifndef VIEW_UI_H
#define VIEW_UI_H

#include "model/session.h"

#include <gtk/gtk.h>

typedef struct view_ui {
    view_session *session;
    GtkWindow *window;
    GSimpleActionGroup *actions; /* "view.NAME" */
    GtkWidget *canvas;
    GArray *listeners;
    GPtrArray *parts;
    bool closed;
} view_ui;

/* Makes an empty window, which hears the session's news. */
void view_ui_init(view_ui *ui, view_session *session);
void view_ui_clear(view_ui *ui);

/* Zeroed memory that outlives the widgets. */
#define VIEW_UI_PART(ui, type) ((type *)view_ui_allocate(ui, sizeof(type)))
void *view_ui_allocate(view_ui *ui, size_t bytes);

/* `refresh` is called once as the window opens, and then for each piece of such news. */
void view_ui_listen(view_ui *ui, view_news news, void (*refresh)(void *part), void *part);

/* Applies what has been typed into a field, as the keyboard's leaving it would. */
void view_ui_commit(view_ui *ui);

/* Has the action "view.NAME" call `act`. actions.c gives it its keys. */
void view_ui_offer(view_ui *ui, const char *name, void (*act)(void *part), void *part);

/* --- window.c --- */

/* Shows the window until it is closed. */
void view_ui_run(view_session *session);

/* --- Parts, each in the file of its name --- */

GtkWidget *view_header_create(view_ui *ui);
GtkWidget *view_banners_create(view_ui *ui, GtkWidget *under);
GtkWidget *view_saves_create(view_ui *ui);
GtkWidget *view_transport_create(view_ui *ui);
GtkWidget *view_editor_create(view_ui *ui);
GtkWidget *view_histogram_create(view_ui *ui);
GtkWidget *view_cards_create(view_ui *ui);
GtkWidget *view_picker_create(view_ui *ui);
GtkWidget *view_devices_create(view_ui *ui);
GtkWidget *view_status_create(view_ui *ui);

/* --- actions.c --- */

void view_actions_install(view_ui *ui);
GMenuModel *view_actions_menu(void);

/* A button for an action, whose tooltip names it and its key. Give an icon or a label. */
GtkWidget *view_actions_button(const char *name, const char *icon, const char *label);

/* --- documents.c --- */

/* Opening by dialog or by dropping, saving the chain, and closing the window. */
void view_documents_install(view_ui *ui);

/* --- dialogs.c --- */

/* A GtkDialog that has a paragraph, and no buttons yet. */
GtkWidget *view_dialog_create(view_ui *ui, const char *title, const char *detail);

/* Asks where to save, and suggests `name`, which may have a folder. */
void view_files_ask_where(view_ui *ui, const char *title, const char *name,
                          void (*chosen)(void *data, const char *path), void *data);

/* Asks for an existing file. `release`, unless NULL, gets `data` whether or not one is chosen. */
void view_files_ask(view_ui *ui, const char *title, void (*chosen)(void *data, const char *path),
                    void *data, GDestroyNotify release);

#endif
