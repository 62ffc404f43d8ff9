#include "base/cache.h"

#include "base/arena.h"
#include "base/system.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    CACHE_BYTES = 256 << 20,
    ENTRY_BYTES = 32 << 20,
    /* What an entry counts for at least, which bounds their number too. */
    ENTRY_FLOOR = 64 << 10,
};

/* The key and the value follow. */
typedef struct file_header {
    uint64_t key_bytes, checksum;
} file_header;

typedef struct cached_file {
    const char *name;
    double used;
    uint64_t bytes;
} cached_file;

static bool cache_path(char path[PATH_MAX], const char *tail)
{
    const char *root = getenv("XDG_CACHE_HOME"), *below = "";
    if (!root || !root[0]) {
        root = getenv("HOME");
        below = "/.cache";
    }
    return root && root[0] && snprintf(path, PATH_MAX, "%s%s%s", root, below, tail) < PATH_MAX;
}

static bool entry_path(char path[PATH_MAX], const pxf_text *key, const char *suffix)
{
    char tail[64];
    snprintf(tail, sizeof tail, "/pixfuse/%016" PRIx64 "%s",
             pxf_hash(PXF_HASH_SEED, key->data, key->length), suffix);
    return !key->failed && cache_path(path, tail);
}

static void make_parents(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

bool pxf_cache_writable(void)
{
    char path[PATH_MAX];
    if (!cache_path(path, "/pixfuse/"))
        return false;
    make_parents(path);
    return access(path, W_OK | X_OK) == 0;
}

bool pxf_cache_spare_folder(pxf_text *path)
{
    const char *temporary = getenv("TMPDIR");
    pxf_text_printf(path, "%s/pixfuse-%ju", temporary && temporary[0] ? temporary : "/tmp",
                    (uintmax_t)geteuid());
    if (path->failed)
        return false;
    mkdir(path->data, 0700);
    struct stat found;
    return lstat(path->data, &found) == 0 && S_ISDIR(found.st_mode) && found.st_uid == geteuid() &&
           !(found.st_mode & (S_IWGRP | S_IWOTH));
}

static bool unpack(const pxf_text *file, const pxf_text *key, pxf_text *value)
{
    file_header head;
    if (file->length < sizeof head + key->length)
        return false;
    memcpy(&head, file->data, sizeof head);
    const char *stored_key = file->data + sizeof head, *stored = stored_key + key->length;
    size_t length = file->length - sizeof head - key->length;
    if (head.key_bytes != key->length || memcmp(stored_key, key->data, key->length) != 0 ||
        head.checksum != pxf_hash(PXF_HASH_SEED, stored, length))
        return false;
    pxf_text_append(value, stored, length);
    return !value->failed;
}

bool pxf_cache_load(const pxf_text *key, pxf_text *value)
{
    char path[PATH_MAX];
    struct stat found;
    if (!entry_path(path, key, "") || stat(path, &found) != 0 || !S_ISREG(found.st_mode))
        return false;
    pxf_text file = {0};
    bool hit = pxf_file_read(path, ENTRY_BYTES, &file, NULL) == PXF_OK && unpack(&file, key, value);
    pxf_text_free(&file);
    if (hit)
        utimensat(AT_FDCWD, path, NULL, 0);
    else
        pxf_text_free(value);
    return hit;
}

static bool write_whole(int file, const void *bytes, size_t size)
{
    return write(file, bytes, size) == (ssize_t)size;
}

void pxf_cache_store(const pxf_text *key, const pxf_text *value)
{
    char path[PATH_MAX], temporary[PATH_MAX];
    if (value->failed || sizeof(file_header) + key->length + value->length > ENTRY_BYTES ||
        !entry_path(path, key, "") || !entry_path(temporary, key, ".XXXXXX") ||
        !pxf_cache_writable())
        return;
    int file = mkostemp(temporary, O_CLOEXEC);
    if (file < 0)
        return;
    file_header head = {key->length, pxf_hash(PXF_HASH_SEED, value->data, value->length)};
    bool whole = write_whole(file, &head, sizeof head) &&
                 write_whole(file, key->data, key->length) &&
                 write_whole(file, value->data, value->length);
    if (close(file) != 0 || !whole || rename(temporary, path) != 0)
        unlink(temporary);
    pxf_cache_trim(CACHE_BYTES);
}

static int newest_first(const void *a, const void *b)
{
    double first = ((const cached_file *)a)->used, second = ((const cached_file *)b)->used;
    return (first < second) - (first > second);
}

/* Entries, and temporary files that a killed process left. */
static cached_file *list_entries(DIR *folder, pxf_arena *arena, size_t *count)
{
    cached_file *entries = NULL;
    for (const struct dirent *item; (item = readdir(folder));) {
        struct stat found;
        if (strspn(item->d_name, "0123456789abcdef") != 16 ||
            fstatat(dirfd(folder), item->d_name, &found, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        const char *name = pxf_arena_string(arena, item->d_name, strlen(item->d_name));
        entries = pxf_arena_grow(arena, entries, *count, sizeof *entries);
        if (!name || !entries)
            return NULL;
        entries[(*count)++] =
            (cached_file){name, (double)found.st_mtim.tv_sec + (double)found.st_mtim.tv_nsec * 1e-9,
                          (uint64_t)PXF_MAX(found.st_size, ENTRY_FLOOR)};
    }
    return entries;
}

void pxf_cache_trim(uint64_t max_bytes)
{
    char path[PATH_MAX];
    DIR *folder = cache_path(path, "/pixfuse") ? opendir(path) : NULL;
    if (!folder)
        return;
    pxf_arena arena = {0};
    size_t count = 0;
    cached_file *entries = list_entries(folder, &arena, &count);
    if (entries) {
        qsort(entries, count, sizeof *entries, newest_first);
        uint64_t total = 0;
        for (size_t i = 0; i < count; i++) {
            total += entries[i].bytes;
            if (total > max_bytes)
                unlinkat(dirfd(folder), entries[i].name, 0);
        }
    }
    pxf_arena_free(&arena);
    closedir(folder);
}
