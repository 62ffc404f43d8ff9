/* The points of one of `curves`' curves, as an editor moves them. They are a table of two columns.
 */
#ifndef VIEW_CURVE_H
#define VIEW_CURVE_H

#include "model/values.h"

enum { VIEW_CURVE_SAMPLES = 257 };

/* NULL gives the diagonal. False unless the value is plain pairs within 0..1. */
bool view_curve_read(const char *value, view_table *curve);

/* Returns the new point's index, or -1 if there is no room for it. */
int32_t view_curve_insert(view_table *curve, double x, double y);

/* The point stays between its neighbours. */
void view_curve_move(view_table *curve, int32_t index, double x, double y);

/* The last two points stay. */
void view_curve_remove(view_table *curve, int32_t index);

/* Has the filter itself take even samples from 0 to 1 through the curve. */
bool view_curve_trace(const view_table *curve, const char *method,
                      float samples[VIEW_CURVE_SAMPLES]);

#endif
