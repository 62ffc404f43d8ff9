#ifndef PIXFUSE_KERNEL_H
#define PIXFUSE_KERNEL_H

#include <pixfuse/chain.h>

#endif
