/* All that the window shows. At most one request is with the worker; whatever changes meanwhile
 * goes into the next. */
#ifndef VIEW_STATE_H
#define VIEW_STATE_H

#include "model/link.h"
#include "model/steps.h"
#include "model/watch.h"

typedef enum view_news {
    VIEW_NEWS_STEPS = 1 << 0,
    VIEW_NEWS_PICTURE = 1 << 1,
    VIEW_NEWS_STATE = 1 << 2, /* the problem, the wait, the device or the playback */
    VIEW_NEWS_NOTICE = 1 << 3,
    VIEW_NEWS_INPUT = 1 << 4,
    VIEW_NEWS_ALL = (1 << 5) - 1,
} view_news;

/* The request that is with the worker. */
typedef struct view_flight {
    bool active, outlined;
    bool edited;                   /* it differs from the request before in more than the time */
    int64_t sent_at, sent_on_date; /* monotonic and real microseconds */
    int32_t chain_serial, source_serial;
    bool refines, is_of_result;
    int64_t cancelled_at; /* monotonic, or 0 */
    int32_t crop;         /* the step whose input it is for, or 0 */
    const char *kernel;   /* "running kernel NAME" and the like, while one is at work */
    int64_t kernel_since;
    guint watchdog;
    double time;
    pxf_pointer pointer;
} view_flight;

typedef struct view_player {
    bool playing;
    bool untouched;  /* whatever moves will start by itself */
    bool sought;     /* `time` is the user's, and has yet to be asked for */
    double time;     /* of the wanted frame */
    int64_t zero_at; /* while playing: when the time was 0 */
    guint timer;
} view_player;

typedef struct view_draft {
    view_picture picture;
    view_part part;
} view_draft;

/* The chain as something to save. */
typedef struct view_document {
    const char *file; /* where it goes; NULL until that is chosen */
    const char
        *saved;     /* the steps' fingerprint as last opened or saved; NULL if the file has gone */
    int32_t serial; /* opening a chain file begins another */
} view_document;

typedef struct view_snapshot view_snapshot;

typedef struct view_history {
    GQueue past, future;    /* of view_snapshot, the nearest first */
    view_snapshot *opening; /* from before the change that is under way */
    int32_t depth;
    int32_t documents; /* the latest serial of one */
} view_history;

typedef struct view_session {
    view_subject subject;
    view_steps steps;
    GPtrArray *chain_files;
    view_document document;
    GHashTable *chain_texts; /* by file, as it was last read or written */
    view_history history;
    int32_t selected; /* the id of the step that was last added or clicked, or 0 */
    bool dragging;    /* a value is being dragged, so more changes are to come */
    bool typed;       /* the latest change to the steps was to their text */
    uint32_t uses;    /* the chain's pxf_use bits, as last heard */
    bool comparing;
    GList *saves; /* of the view_saving that are under way */
    view_player player;

    pxf_pointer pointer;
    bool has_pointed;
    const char *shown; /* the named picture that is wanted; NULL for the result */
    view_viewport port;
    int32_t result_width, result_height; /* of the chain, whatever is shown; 0 if unknown */

    view_picture after, before;    /* the latest exact ones */
    view_draft drafts[VIEW_SIDES]; /* later still, if they have pixels */
    view_look *looks[VIEW_SIDES];  /* each may be NULL */
    uint32_t shown_slots;
    bool shows_result;  /* and no other picture */
    int32_t shown_crop; /* the step whose input it is, or 0 */
    view_result result; /* that came with the latest picture "after" */
    view_wire *result_owner;
    bool blank; /* there is no picture of this input yet */
    const char *chain_problem, *run_problem, *notice;
    bool notice_stays; /* until it is dismissed */

    view_link link;
    view_watch *watch;
    view_flight flight;
    int32_t chain_serial, source_serial, reset_serial;
    guint refiner;
    bool refining;    /* the next request is only to make the draft exact */
    bool stale;       /* something has changed since the last request, */
    bool edited;      /* and not the time alone */
    GSourceFunc send; /* hands the worker the next request */
    guint sender;
    double timeout; /* seconds that a kernel may take */

    void (*tell)(void *user, view_news news);
    void *user;
} view_session;

void view_session_notify(view_session *session, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A notice that must not be missed. */
void view_session_warn(view_session *session, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Asks for a new picture, as soon as the worker is free. */
void view_session_request(view_session *session);

/* Has the chain built anew. */
void view_session_rebuild(view_session *session);

/* Whether the host fills a parameter of some step with one of these, such as "time". */
bool view_session_fills_in(const view_session *session, const char *const *automatics);

/* Whether the engine has answered the latest change. */
bool view_session_is_answered(const view_session *session);

/* Why the picture is not the chain's, or NULL. */
const char *view_session_problem(const view_session *session);

/* Seconds for which the worker has been at its request; 0 if it is idle. */
double view_session_wait(const view_session *session);

#endif
