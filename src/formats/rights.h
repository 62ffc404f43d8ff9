/* What a file passes on to the one that replaces it. */
#ifndef PXF_FORMATS_RIGHTS_H
#define PXF_FORMATS_RIGHTS_H

#include <stdbool.h>
#include <sys/stat.h>

/* Gives `file` the owner, permissions, ACL and extended attributes of the file at `path`, as far as
 * this user may, and never more access than that had. False, with errno, if the disk fails. */
bool pxf_rights_inherit(int file, const char *path, const struct stat *old);

#endif
