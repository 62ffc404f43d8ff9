/* Messages between the window and its worker. The same calls write a message and read it back, so
 * each struct is described once. A reader trusts nothing: a kernel may have damaged the sender. */
#ifndef VIEW_WIRE_H
#define VIEW_WIRE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Counts references, and owns all that was read from it. */
typedef struct view_wire {
    int32_t kind;
    bool reading, failed;
    GByteArray *bytes;
    size_t at;
    GPtrArray *owned;
} view_wire;

view_wire *view_wire_create(int32_t kind);
view_wire *view_wire_retain(view_wire *wire);
void view_wire_release(view_wire *wire); /* accepts NULL */

/* Makes the wire free `memory` with itself, and returns it. */
void *view_wire_own(view_wire *wire, void *memory);

#define VIEW_WIRE_VALUE(wire, value) view_wire_bytes(wire, &(value), sizeof(value))
void view_wire_bytes(view_wire *wire, void *bytes, size_t count);
void view_wire_text(view_wire *wire, const char **text);         /* any bytes, or NULL */
void view_wire_texts(view_wire *wire, const char *const **list); /* ends with NULL, or is NULL */

/* Carries the count, and returns the items for the caller to carry one by one. */
void *view_wire_array(view_wire *wire, void *items, int32_t *count, size_t item_bytes);

bool view_wire_send(view_wire *wire, int socket);

/* Appends what the socket has to `inbox`. False once the other end has gone. */
bool view_wire_receive(int socket, GByteArray *inbox);

/* Takes the first message out of `inbox`; NULL if it is not whole yet. */
view_wire *view_wire_take(GByteArray *inbox);

#endif
