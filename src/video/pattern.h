/* Numbered file names such as "frame_%04d.png", in which "%%" is a percent sign. */
#ifndef PXF_VIDEO_PATTERN_H
#define PXF_VIDEO_PATTERN_H

#include "base/error.h"

enum { PXF_PATH_BYTES = 4096 };

/* Whether the last part of `path` holds "%d" or "%0Nd", and no file has that very name. */
bool pxf_pattern_numbered(const char *path);

pxf_status pxf_pattern_name(const char *pattern, int64_t number, char name[PXF_PATH_BYTES],
                            pxf_error *error);

/* The numbers of the files that exist, in rising order and at least one, for free(). */
pxf_status pxf_pattern_scan(const char *pattern, int64_t **numbers, int64_t *count,
                            pxf_error *error);

/* Whether `input` is a pattern, and one of its numbers names the same file in both. */
bool pxf_patterns_meet(const char *input, const char *output);

bool pxf_path_exists(const char *path);

/* A name that no file has yet: "clip.mp4" gives "clip.partial.mp4", then "clip.partial2.mp4". */
pxf_status pxf_path_partial(const char *path, char name[PXF_PATH_BYTES], pxf_error *error);

#endif
