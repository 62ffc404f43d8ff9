/* Notices saved files. It polls their paths, which sees a save by renaming, through a link or on
 * another machine alike, and speaks only once a file has stopped changing. */
#ifndef VIEW_WATCH_H
#define VIEW_WATCH_H

#include <glib.h>
#include <stdint.h>

typedef struct view_watch view_watch;

view_watch *view_watch_create(void (*changed)(void *user, const char *path), void *user);
void view_watch_destroy(view_watch *watch);

/* The file need not exist. If it is new here and was written after `read_at`, a time as
 * g_get_real_time gives it, that counts as a change. */
void view_watch_add(view_watch *watch, const char *path, int64_t read_at);

/* The name under which it watches that file, or NULL. */
const char *view_watch_find(const view_watch *watch, const char *path);

/* Forgets the files that have not been added since the last sweep. */
void view_watch_sweep(view_watch *watch);

#endif
