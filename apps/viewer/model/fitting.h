/* Makes new steps and their sliders suit the picture. */
#ifndef VIEW_FITTING_H
#define VIEW_FITTING_H

#include "model/state.h"

typedef struct view_range {
    double min, max;
    double rest; /* where the slider stands while there is no value */
} view_range;

/* A step that leaves such a picture as it is, if the filter can; else one that shows what it does.
 * For g_free. */
char *view_fitting_step(const pxf_filter_info *filter, view_shape shape);

/* Appends and selects that step. */
void view_fitting_add(view_session *session, const pxf_filter_info *filter);

view_range view_fitting_range(const view_step *step, const view_param *param);

/* Whether it is a filter's list whose numbers each have a slider. */
bool view_fitting_has_sliders(const view_step *step, const view_param *param);

/* As view_session_set, but the step's other values give way where they would make it fail. */
void view_fitting_set(view_session *session, int32_t id, const char *name, const char *value);

#endif
