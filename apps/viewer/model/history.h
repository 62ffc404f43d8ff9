/* Undo and redo, by keeping a copy of the chain and its input from before each change. */
#ifndef VIEW_HISTORY_H
#define VIEW_HISTORY_H

#include "model/state.h"

/* Forgets all changes, and takes the chain as it is for saved. */
void view_history_start(view_session *session);
void view_history_clear(view_session *session);

/* What happens between these is one change, or none if it comes to nothing. They nest. The end
 * returns whether it has recorded one. */
void view_history_begin(view_session *session);
bool view_history_end(view_session *session);

bool view_history_can_undo(const view_session *session);
bool view_history_can_redo(const view_session *session);
void view_history_undo(view_session *session);
void view_history_redo(view_session *session);

/* Starts afresh on the subject's input, which has just been replaced. */
void view_history_enter_input(view_session *session);

/* Whether closing would lose steps or values. */
bool view_history_is_unsaved(const view_session *session);
void view_history_mark_saved(view_session *session);

/* From now on the chain is that of this file, also after an undo, back to where it was opened. */
void view_history_name_file(view_session *session, const char *file);

#endif
