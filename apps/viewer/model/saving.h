/* Writing the result to a file, in the background. */
#ifndef VIEW_SAVING_H
#define VIEW_SAVING_H

#include "model/export.h"

/* What a format lets the user choose. */
typedef struct view_offer {
    bool quality, lossless;
    const char *codecs[7]; /* the usual one first; ends with NULL */
} view_offer;

typedef struct view_saving {
    char *path;
    int32_t done, total; /* the latter is 0 if unknown */
    bool frames;         /* they count those, and not rows */
} view_saving;

view_offer view_saving_offer(const view_session *session, const char *path);

/* It is among the session's `saves` until a notice tells the outcome. */
void view_saving_start(view_session *session, const char *path, view_encoding encoding);

/* Any older file stays as it was. */
void view_saving_cancel(view_saving *save);

#endif
