#include "shared/wire.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

typedef struct header {
    uint32_t bytes; /* with the header's own */
    int32_t kind;
} header;

view_wire *view_wire_create(int32_t kind)
{
    view_wire *wire = g_rc_box_new0(view_wire);
    wire->kind = kind;
    wire->bytes = g_byte_array_set_size(g_byte_array_new(), sizeof(header));
    wire->owned = g_ptr_array_new_with_free_func(g_free);
    return wire;
}

view_wire *view_wire_retain(view_wire *wire)
{
    return g_rc_box_acquire(wire);
}

static void clear(void *data)
{
    view_wire *wire = data;
    g_byte_array_unref(wire->bytes);
    g_ptr_array_unref(wire->owned);
}

void view_wire_release(view_wire *wire)
{
    if (wire)
        g_rc_box_release_full(wire, clear);
}

void *view_wire_own(view_wire *wire, void *memory)
{
    g_ptr_array_add(wire->owned, memory);
    return memory;
}

static bool has_left(view_wire *wire, size_t count)
{
    wire->failed |= count > wire->bytes->len - wire->at;
    return !wire->failed;
}

void view_wire_bytes(view_wire *wire, void *bytes, size_t count)
{
    if (!wire->reading) {
        g_byte_array_append(wire->bytes, bytes, (guint)count);
    } else if (has_left(wire, count)) {
        memcpy(bytes, wire->bytes->data + wire->at, count);
        wire->at += count;
    }
}

void view_wire_text(view_wire *wire, const char **text)
{
    uint32_t bytes = !wire->reading && *text ? (uint32_t)strlen(*text) + 1 : 0;
    VIEW_WIRE_VALUE(wire, bytes);
    if (!wire->reading) {
        g_byte_array_append(wire->bytes, (const guint8 *)*text, bytes);
    } else if (bytes && has_left(wire, bytes)) {
        wire->bytes->data[wire->at + bytes - 1] = 0;
        *text = (const char *)wire->bytes->data + wire->at;
        wire->at += bytes;
    }
}

void *view_wire_array(view_wire *wire, void *items, int32_t *count, size_t item_bytes)
{
    VIEW_WIRE_VALUE(wire, *count);
    if (!wire->reading)
        return items;
    if (!has_left(wire, (uint32_t)*count))
        *count = 0;
    return view_wire_own(wire, g_malloc0_n((size_t)*count + 1, item_bytes));
}

void view_wire_texts(view_wire *wire, const char *const **list)
{
    int32_t count = !wire->reading && *list ? (int32_t)g_strv_length((char **)*list) : 0;
    const char **items = view_wire_array(wire, (void *)*list, &count, sizeof *items);
    for (int32_t i = 0; i < count; i++)
        view_wire_text(wire, &items[i]);
    *list = items;
}

bool view_wire_send(view_wire *wire, int socket)
{
    GByteArray *bytes = wire->bytes;
    memcpy(bytes->data, &(header){bytes->len, wire->kind}, sizeof(header));
    for (size_t at = 0; at < bytes->len;) {
        ssize_t sent = send(socket, bytes->data + at, bytes->len - at, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        at += (size_t)MAX(sent, 0);
    }
    return true;
}

bool view_wire_receive(int socket, GByteArray *inbox)
{
    guint8 block[1 << 16];
    ssize_t count = recv(socket, block, sizeof block, 0);
    if (count > 0)
        g_byte_array_append(inbox, block, (guint)count);
    return count > 0 || (count < 0 && errno == EINTR);
}

view_wire *view_wire_take(GByteArray *inbox)
{
    header head;
    if (inbox->len < sizeof head)
        return NULL;
    memcpy(&head, inbox->data, sizeof head);
    guint bytes = MAX(head.bytes, sizeof head);
    if (inbox->len < bytes)
        return NULL;
    view_wire *wire = view_wire_create(head.kind);
    wire->reading = true;
    wire->at = sizeof head;
    g_byte_array_append(wire->bytes, inbox->data + sizeof head, bytes - (guint)sizeof head);
    g_byte_array_remove_range(inbox, 0, bytes);
    return wire;
}
