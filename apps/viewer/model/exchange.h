/* A session's dealings with its worker: requests, answers, and the watchdog. */
#ifndef VIEW_EXCHANGE_H
#define VIEW_EXCHANGE_H

#include "model/state.h"

void view_session_connect(view_session *session);

/* Gives up the picture that is being made. */
void view_session_interrupt(view_session *session);

#endif
