/* A step's controls, each chosen by its parameter's description. */
#ifndef VIEW_CONTROLS_H
#define VIEW_CONTROLS_H

#include "ui/ui.h"

/* A text that changes whenever the step needs other controls. For g_free. */
char *view_controls_signature(const view_step *step);

/* Fills `box`. Free the result before the widgets go; whatever they still emit is then ignored. */
GPtrArray *view_controls_create(view_ui *ui, const view_step *step, GtkWidget *box);

void view_controls_show(GPtrArray *controls, const view_step *step);

/* False if none has a value to type or choose. */
bool view_controls_focus(GPtrArray *controls);

#endif
