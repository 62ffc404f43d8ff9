#include "base/quota.h"

#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The limit that one group's folder sets, or 0 for none. */
typedef uint64_t limit_reader(const char *folder, bool unified);

static bool read_text(const char *folder, const char *name, char *text, size_t size)
{
    char path[PATH_MAX];
    int file = snprintf(path, sizeof path, "%s/%s", folder, name) < (int)sizeof path
                   ? open(path, O_RDONLY | O_CLOEXEC)
                   : -1;
    ssize_t length = file < 0 ? -1 : read(file, text, size - 1);
    if (file >= 0)
        close(file);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

/* The number at `position` in a file; 0 for "max", for -1 and where there is no such file. */
static uint64_t read_number(const char *folder, const char *name, int32_t position)
{
    char text[64], *at = text;
    long long number = 0;
    read_text(folder, name, text, sizeof text);
    for (int32_t i = 0; i <= position; i++)
        number = strtoll(at, &at, 10);
    return number > 0 ? (uint64_t)number : 0;
}

static uint64_t memory_limit(const char *folder, bool unified)
{
    return read_number(folder, unified ? "memory.max" : "memory.limit_in_bytes", 0);
}

static uint64_t core_limit(const char *folder, bool unified)
{
    uint64_t time = read_number(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", 0);
    uint64_t period =
        time ? read_number(folder, unified ? "cpu.max" : "cpu.cfs_period_us", unified) : 0;
    return period ? (time + period - 1) / period : 0;
}

static bool lists(char *names, const char *wanted)
{
    for (const char *name; (name = strsep(&names, ","));)
        if (strcmp(name, wanted) == 0)
            return true;
    return false;
}

/* Lines are "number:controllers:path". The unified tree has whatever no other line lists. */
static const char *find_group(char *lines, const char *controller, bool *unified)
{
    const char *group = NULL;
    for (char *line; (line = strsep(&lines, "\n"));) {
        strsep(&line, ":");
        char *names = strsep(&line, ":");
        if (line && !names[0]) {
            group = line;
        } else if (line && lists(names, controller)) {
            *unified = false;
            return line;
        }
    }
    *unified = true;
    return group;
}

/* Every group above ours binds too. Some containers show their own group as the top one. */
static uint64_t lowest(const char *root, const char *controller, limit_reader *limit_of,
                       uint64_t most)
{
    char lines[4096], folder[PATH_MAX];
    bool unified;
    const char *group = read_text(root, "proc/self/cgroup", lines, sizeof lines)
                            ? find_group(lines, controller, &unified)
                            : NULL;
    if (!group)
        return most;
    group = strcmp(group, "/") == 0 ? "" : group;
    int length = snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s%s", root,
                          unified ? "." : controller, group);
    if (length >= (int)sizeof folder)
        return most;
    char *below_top = folder + length - strlen(group);
    for (char *end = folder + length; end; end = strrchr(below_top, '/')) {
        *end = '\0';
        uint64_t limit = limit_of(folder, unified);
        most = limit && limit < most ? limit : most;
    }
    return most;
}

uint64_t pxf_quota_memory(const char *root, uint64_t most)
{
    return lowest(root, "memory", memory_limit, most);
}

int32_t pxf_quota_cores(const char *root, int32_t most)
{
    return (int32_t)lowest(root, "cpu", core_limit, (uint64_t)most);
}
