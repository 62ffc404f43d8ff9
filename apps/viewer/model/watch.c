#include "model/watch.h"

#include "model/paths.h"

#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>

enum { POLL_MILLISECONDS = 80, FILE_CLOCK_LAG_MICROSECONDS = 10000 };

typedef struct stamp {
    int64_t inode, bytes, changed_at;
} stamp;

typedef struct entry {
    stamp seen;
    bool unsettled, wanted;
} entry;

struct view_watch {
    GHashTable *entries;
    guint timer;
    void (*changed)(void *user, const char *path);
    void *user;
};

static stamp stamp_of(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0 || !(S_ISREG(file.st_mode) || S_ISDIR(file.st_mode)))
        return (stamp){0};
    return (stamp){(int64_t)file.st_ino, file.st_size,
                   file.st_ctim.tv_sec * G_USEC_PER_SEC + file.st_ctim.tv_nsec / 1000};
}

static gboolean poll_files(void *data)
{
    view_watch *watch = data;
    g_autoptr(GPtrArray) settled = g_ptr_array_new_with_free_func(g_free);
    GHashTableIter each;
    g_hash_table_iter_init(&each, watch->entries);
    for (void *path, *value; g_hash_table_iter_next(&each, &path, &value);) {
        entry *file = value;
        stamp now = stamp_of(path);
        bool differs = memcmp(&now, &file->seen, sizeof now) != 0;
        if (file->unsettled && !differs)
            g_ptr_array_add(settled, g_strdup(path));
        file->unsettled = differs;
        file->seen = now;
    }
    for (guint i = 0; i < settled->len; i++)
        watch->changed(watch->user, settled->pdata[i]);
    return G_SOURCE_CONTINUE;
}

view_watch *view_watch_create(void (*changed)(void *user, const char *path), void *user)
{
    view_watch *watch = g_new(view_watch, 1);
    *watch = (view_watch){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                          g_timeout_add(POLL_MILLISECONDS, poll_files, watch), changed, user};
    return watch;
}

void view_watch_destroy(view_watch *watch)
{
    g_source_remove(watch->timer);
    g_hash_table_unref(watch->entries);
    g_free(watch);
}

void view_watch_add(view_watch *watch, const char *path, int64_t read_at)
{
    entry *file = g_hash_table_lookup(watch->entries, path);
    if (!file) {
        file = g_new(entry, 1);
        file->seen = stamp_of(path);
        file->unsettled = file->seen.changed_at > read_at - FILE_CLOCK_LAG_MICROSECONDS;
        g_hash_table_insert(watch->entries, g_strdup(path), file);
    }
    file->wanted = true;
}

const char *view_watch_find(const view_watch *watch, const char *path)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, watch->entries);
    for (void *name; g_hash_table_iter_next(&each, &name, NULL);)
        if (view_path_is_same(name, path))
            return name;
    return NULL;
}

static gboolean is_unwanted(G_GNUC_UNUSED void *path, void *value, G_GNUC_UNUSED void *user)
{
    entry *file = value;
    bool wanted = file->wanted;
    file->wanted = false;
    return !wanted;
}

void view_watch_sweep(view_watch *watch)
{
    g_hash_table_foreach_remove(watch->entries, is_unwanted, NULL);
}
