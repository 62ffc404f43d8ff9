/* What the canvas shows: which picture is wanted, and its drafts until it is exact. */
#ifndef VIEW_DISPLAY_H
#define VIEW_DISPLAY_H

#include "model/state.h"

/* Shows a named picture, such as "$glow"; NULL for the result. */
void view_session_show(view_session *session, const char *name);

/* The selected step if it is a crop, whose input is then shown in place of any picture. */
const view_step *view_session_cropping(const view_session *session);

/* Whether `after` is the chain's exact result for the latest change. */
bool view_session_is_exact(const view_session *session);

/* Has a draft replaced by the exact picture, unless another change comes first. */
void view_session_refine_soon(view_session *session);

/* Takes in the pictures of a result, and their looks. */
void view_display_take(view_session *session, const view_result *result);

/* The place and the samples at the screen's (x, y), or "". A draft has no true samples to give.
 * For g_free. */
char *view_display_describe(const view_session *session, int32_t side, double x, double y);

#endif
