/* The chain as a file. It keeps comments, line ends and the steps that are off, and names files
 * from its own folder. */
#ifndef VIEW_DOCUMENT_H
#define VIEW_DOCUMENT_H

#include "model/state.h"

/* Whether the steps' texts have the controls' latest values, which saving must wait for. */
bool view_document_is_ready(const view_session *session);

/* Tells the outcome in a notice. */
bool view_document_save(view_session *session, const char *path);

#endif
