/* The kinds of control. */
#ifndef VIEW_CONTROL_KINDS_H
#define VIEW_CONTROL_KINDS_H

#include "ui/control.h"

/* sliders.c */
extern const view_control_kind view_sliders;

/* choices.c */
extern const view_control_kind view_switch, view_trigger, view_menu;

/* fields.c */
extern const view_control_kind view_field, view_area, view_grid;

/* curve.c: one for `points`, which also serves the colours' own curves. */
extern const view_control_kind view_curve_editor;

#endif
