/* What the kinds of control share. A kind's struct begins with a view_control. */
#ifndef VIEW_CONTROL_H
#define VIEW_CONTROL_H

#include "ui/ui.h"

typedef struct view_control view_control;

typedef struct view_control_kind {
    size_t size;
    void (*build)(view_control *self, const view_step *step, const view_param *param);
    void (*show)(view_control *self, const view_step *step, const view_param *param);
    /* The value that a field's text stands for, for g_free; NULL for kinds without fields. */
    char *(*read)(view_control *self, GtkWidget *field, const char *typed);
} view_control_kind;

/* Counts references: each signal handler holds one, as GTK may keep a widget that was removed. */
struct view_control {
    const view_control_kind *kind;
    view_ui *ui;
    int32_t step;
    const char *name;
    const char *shown; /* the value that the widgets have */
    bool sent;         /* they have been changed since */
    bool deaf;         /* the user is not the cause of what they emit */
    bool dragging;
    GtkWidget *box;       /* holds its rows */
    GtkSizeGroup *labels; /* the card's, while it is being built */
    GtkWidget *entrance;  /* gets the keyboard; may be NULL */
    GtkWidget *typed_in;  /* a field whose text has yet to be applied */
};

void *view_control_acquire(view_control *self);
void view_control_release(void *self);

/* Connects a handler whose first argument is the control. */
#define VIEW_HANDLE(object, signal, handler, self)                                                 \
    view_control_handle((view_control *)(self), object, signal, G_CALLBACK(handler))
void view_control_handle(view_control *self, void *object, const char *signal, GCallback handler);

/* `value` is chain text, or NULL for the default. */
void view_control_send(view_control *self, const char *value);

/* What is sent between on and off is one change. */
void view_control_drag(view_control *self, bool on);

/* The parameter's name on a line of its own. */
void view_control_heading(view_control *self, const view_param *param);

/* A row after the name, and after the `member` of a vector unless that is NULL. A long name goes
 * above its first row, so that none is ever cut. */
GtkWidget *view_control_row(view_control *self, const view_param *param, const char *member);

/* What is typed there is sent on Enter, or once the keyboard leaves. */
GtkWidget *view_control_field(view_control *self, bool number);
void view_control_watch_typing(view_control *self, GtkWidget *field);
void view_control_apply_typing(view_control *self);
void view_control_set_field(view_control *self, GtkWidget *field, const char *text);

#endif
