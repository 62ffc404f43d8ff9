#ifndef PIXFUSE_IO_H
#define PIXFUSE_IO_H

#include <pixfuse/chain.h>

#endif
