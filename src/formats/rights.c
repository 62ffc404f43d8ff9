#include "formats/rights.h"

#include <errno.h>
#include <linux/limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

static const char ACL[] = "system.posix_acl_access";

typedef struct attributes {
    char names[XATTR_LIST_MAX], value[XATTR_SIZE_MAX];
} attributes;

/* These vouch for the old bytes. */
static bool is_tied_to_content(const char *name)
{
    return strcmp(name, "security.capability") == 0 || strcmp(name, "security.ima") == 0 ||
           strcmp(name, "security.evm") == 0;
}

static bool copy_attribute(int file, const char *path, const char *name, attributes *room)
{
    ssize_t size = getxattr(path, name, room->value, sizeof room->value);
    return size >= 0 && fsetxattr(file, name, room->value, (size_t)size, 0) == 0;
}

static bool copy_attributes(int file, const char *path, attributes *room)
{
    ssize_t size = listxattr(path, room->names, sizeof room->names);
    for (const char *name = room->names; name - room->names < size; name += strlen(name) + 1) {
        if (strcmp(name, ACL) == 0 || is_tied_to_content(name))
            continue;
        /* Some attributes are for the system alone to set. */
        if (!copy_attribute(file, path, name, room) && errno != EPERM && errno != EACCES &&
            errno != ENOTSUP && errno != ENODATA)
            return false;
    }
    return true;
}

/* With an ACL, the mode's group bits are the most that any entry gets, and not the group's own. So
 * without the ACL, or for another group, they are cut to what everyone had. */
static void copy_access(int file, const char *path, mode_t mode, bool same_group, attributes *room)
{
    /* The folder may have given the new file an ACL. */
    fremovexattr(file, ACL);
    bool has_acl = getxattr(path, ACL, NULL, 0) > 0;
    if (has_acl && same_group && copy_attribute(file, path, ACL, room))
        return;
    fchmod(file, same_group && !has_acl ? mode : mode & (0707 | (mode & 07) << 3));
}

bool pxf_rights_inherit(int file, const char *path, const struct stat *old)
{
    attributes *room = malloc(sizeof *room);
    bool copied = room && copy_attributes(file, path, room);
    if (copied) {
        bool same_group = fchown(file, old->st_uid, old->st_gid) == 0 ||
                          fchown(file, (uid_t)-1, old->st_gid) == 0;
        copy_access(file, path, old->st_mode & 0777, same_group, room);
    }
    free(room);
    return copied;
}
