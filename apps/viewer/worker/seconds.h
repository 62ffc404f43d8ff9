/* The second inputs, which `--input` names. */
#ifndef VIEW_SECONDS_H
#define VIEW_SECONDS_H

#include "worker/source.h"

typedef struct view_second {
    char *name, *path;
    bool moves;
    view_source source; /* if it moves */
} view_second;

/* Starts as zeros. */
typedef struct view_seconds {
    view_second *each;
    int32_t count;
} view_seconds;

/* A video that does not open says so when it is bound. */
void view_seconds_open(view_seconds *seconds, const view_subject *subject, pxf_log log);
void view_seconds_close(view_seconds *seconds);

/* `name` has its "$". */
bool view_seconds_have(const view_seconds *seconds, const char *name);

/* An image is read now. A video's frame lasts only until it next moves. */
pxf_status view_second_bind(const view_second *second, pxf_chain *chain, pxf_error *error);

/* Binds each video's frame that shows at this time. */
pxf_status view_seconds_go_to(view_seconds *seconds, double time, pxf_chain *chain,
                              pxf_error *error);

#endif
