/* The whole public API of pixfuse. docs/api.md is the guide to it. */
#ifndef PIXFUSE_H
#define PIXFUSE_H

#include <pixfuse/augment.h>
#include <pixfuse/batch.h>
#include <pixfuse/chain.h>
#include <pixfuse/describe.h>
#include <pixfuse/device.h>
#include <pixfuse/graph.h>
#include <pixfuse/image.h>
#include <pixfuse/interop.h>
#include <pixfuse/io.h>
#include <pixfuse/kernel.h>
#include <pixfuse/preview.h>
#include <pixfuse/status.h>
#include <pixfuse/video.h>

#endif
