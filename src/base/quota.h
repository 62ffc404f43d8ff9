/* The limits that a container, or any Linux control group, puts on this process. */
#ifndef PXF_BASE_QUOTA_H
#define PXF_BASE_QUOTA_H

#include <stdint.h>

/* Each gives `most`, or the limit where that is lower. `root` stands for "/", and is "" for it. */
uint64_t pxf_quota_memory(const char *root, uint64_t most);
int32_t pxf_quota_cores(const char *root, int32_t most);

#endif
