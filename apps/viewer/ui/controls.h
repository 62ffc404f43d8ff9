/* A parameter's row of widgets, chosen by its description. */
#ifndef VIEW_CONTROLS_H
#define VIEW_CONTROLS_H

#include "ui/ui.h"

typedef struct view_control view_control;

/* Appends the row to `box`. */
view_control *view_control_create(view_ui *ui, int32_t step, const view_param *param,
                                  GtkWidget *box);

/* Call it before the widgets go. Whatever they still emit is then ignored. */
void view_control_retire(void *control);

void view_control_show(view_control *control, const view_param *param);

/* False if it has no value to type or choose, or is hidden. */
bool view_control_focus(view_control *control);

#endif
