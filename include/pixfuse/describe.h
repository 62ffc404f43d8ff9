/* What filters and their parameters say of themselves, for help, docs and user interfaces.
 * The library owns these structs and may add members at their end: never copy or index them. */
#ifndef PIXFUSE_DESCRIBE_H
#define PIXFUSE_DESCRIBE_H

#include <pixfuse/status.h>

typedef enum pxf_param_kind {
    PXF_PARAM_NUMBER = 0, /* or one of `choices`, where those are given */
    PXF_PARAM_INTEGER = 1,
    PXF_PARAM_BOOL = 2,
    PXF_PARAM_CHOICE = 3,
    PXF_PARAM_COLOR = 4,
    PXF_PARAM_LIST = 5, /* numbers in [], perhaps nested */
    PXF_PARAM_TEXT = 6,
    PXF_PARAM_FILE = 7,
    PXF_PARAM_IMAGE = 8, /* a file, $name or previous($name) */
} pxf_param_kind;

/* How numbers follow the size of the picture. The first three are in pixels. */
typedef enum pxf_unit {
    PXF_UNIT_NONE = 0,
    PXF_UNIT_LENGTH = 1, /* such as a radius, a thickness or a place */
    PXF_UNIT_OFFSET = 2, /* of a part of the input */
    PXF_UNIT_SIDE = 3,   /* of the result */
    PXF_UNIT_FACTOR = 4, /* the result's sides over the input's */
} pxf_unit;

typedef struct pxf_param_info {
    const char *name;
    const char *help;
    pxf_param_kind kind;
    bool live; /* changing it never compiles anything */
    bool required;
    const char *default_text;      /* as chain text; NULL where there is none */
    double min, max;               /* numbers: what is allowed */
    bool above_min;                /* `min` itself is not */
    double slider_min, slider_max; /* numbers: the useful part */
    const char *const *choices;    /* ends with NULL; NULL where there are none */
    int32_t length;                /* lists: how many numbers, or 0 if that is free */
    const char *automatic; /* what a kernel gets if it is not set: "input", "time"...; or NULL */
    bool has_rows;         /* lists: it is any number of rows, or none, and one may stand alone */
    bool is_event;         /* a BOOL that is meant to be true for one frame, as a button's is */
    pxf_unit unit;
    const char *label;              /* a shader's own name for its control; or NULL */
    const double *choice_numbers;   /* what each of a shader's `choices` stands for; or NULL */
    const char *const *suggestions; /* TEXT: such as a kernel file's entries. As `choices` */
} pxf_param_info;

typedef struct pxf_filter_info {
    const char *name;
    const char *group;   /* "colour", "window", "geometry" and so on */
    const char *summary; /* one line */
    const char *help;    /* the definition and its limits */
    const char *example; /* a step that works as it stands, unless it names a file */
} pxf_filter_info;

/* Each returns NULL past the end, or for an unknown name. Results are valid for ever. */
PXF_API const pxf_filter_info *pxf_filter_at(int32_t index);
PXF_API const pxf_filter_info *pxf_filter_find(const char *name);
PXF_API const pxf_param_info *pxf_filter_param(const pxf_filter_info *filter, int32_t index);

#endif
