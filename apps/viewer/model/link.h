/* The window's end of a worker process, which is started when first needed. */
#ifndef VIEW_LINK_H
#define VIEW_LINK_H

#include "shared/picture.h"

#include <gio/gio.h>

typedef struct view_link {
    const char *program;
    view_slot slots[VIEW_SLOTS];
    void (*heard)(void *user, view_wire *message);
    void (*lost)(void *user, const char *how); /* such as "crashed (Segmentation fault)" */
    void *user;
    GSubprocess *process;
    GCancellable *waiting;
    GByteArray *inbox;
    int socket;
    guint reader;
} view_link;

/* The caller has set the program and the callbacks. On failure, errno says why. */
bool view_link_open(view_link *link);
void view_link_close(view_link *link);

bool view_link_send(view_link *link, view_request *request, GError **error);

/* Lets the worker give up an exact picture that a draft would overtake. It still answers. */
void view_link_cancel(view_link *link);

/* Ends the worker whatever it is doing. Nothing more is heard from it. */
void view_link_stop(view_link *link);

/* Has a new child killed once the thread that started it has ended, however that happens. It is a
 * GSpawnChildSetupFunc, whose data points to the parent's pid. */
void view_end_with_parent(void *parent);

#endif
