/* All that the window shows, and all that can be done to it, with no widget in sight. At most one
 * request is with the worker; whatever changes meanwhile goes into the next. */
#ifndef VIEW_SESSION_H
#define VIEW_SESSION_H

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
    int32_t chain_serial, source_serial, after_slot, before_slot;
    const char *kernel; /* "running kernel NAME" and the like, while one is at work */
    int64_t kernel_since;
    guint watchdog;
} view_flight;

typedef struct view_player {
    bool playing;
    bool untouched;  /* whatever moves will start by itself */
    bool sought;     /* `time` is the user's, and has yet to be asked for */
    double time;     /* of the wanted frame */
    int64_t zero_at; /* while playing: when the time was 0 */
    guint timer;
} view_player;

typedef struct view_session {
    view_subject subject;
    view_steps steps;
    GPtrArray *chain_files;
    int32_t stand_in; /* the id of the test card that stands in for an input, or 0 */
    bool typed;       /* the latest change to the steps was to their text */
    uint32_t uses;    /* the chain's pxf_use bits, as last heard */
    bool comparing;
    int32_t saves; /* that are under way */
    view_player player;

    view_picture after, before;
    int32_t after_slot, before_slot;
    view_result result; /* that came with `after` */
    view_wire *result_owner;
    bool blank; /* there is no picture of this input yet */
    const char *chain_problem, *run_problem, *notice;

    view_link link;
    view_watch *watch;
    view_flight flight;
    int32_t chain_serial, source_serial;
    bool stale;  /* something has changed since the last request, */
    bool edited; /* and not the time alone */
    guint sender;
    double timeout; /* seconds that a kernel may take */

    void (*tell)(void *user, view_news news);
    void *user;
} view_session;

/* `program` is the viewer's own path, and must outlive the session. */
bool view_session_init(view_session *session, const char *program, const view_subject *subject);
void view_session_clear(view_session *session);

/* --- Changes --- */

/* Appends steps, or those of "@FILE". False, with a notice, if that cannot be read. */
bool view_session_append(view_session *session, const char *chain);

/* The same for each -f. As in `pixfuse run`, one that ends with ";" only defines, and the next goes
 * on from the picture before it. */
bool view_session_append_all(view_session *session, const char *const *chains);

/* With no input, puts a test card first unless the chain makes a picture of its own. */
void view_session_add_stand_in(view_session *session);

/* Shows an image, video or camera; a kernel or a table is appended as a step. */
void view_session_open(view_session *session, const char *path);

void view_session_retype(view_session *session, const char *chain);
void view_session_set(view_session *session, int32_t id, const char *name, const char *value);

/* As view_steps_override. */
bool view_session_override(view_session *session, const char *key, const char *value);

void view_session_switch(view_session *session, int32_t id, bool on);
void view_session_move(view_session *session, int32_t id, int32_t by);
void view_session_remove(view_session *session, int32_t id);
void view_session_use_device(view_session *session, const char *device);
void view_session_compare(view_session *session, bool on);
void view_session_reload(view_session *session);
void view_session_notify(view_session *session, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* --- Playback (player.c) --- */

void view_session_play(view_session *session, bool on);
void view_session_seek(view_session *session, double time);
void view_session_step_frame(view_session *session, bool forward);

/* Whether the input moves, or the chain may use the time. */
bool view_session_has_time(const view_session *session);

/* Plans the next frame once one has arrived. */
void view_session_pace(view_session *session);

/* --- The worker (exchange.c) --- */

void view_session_connect(view_session *session);

/* Asks for a new picture, as soon as the worker is free. */
void view_session_request(view_session *session);

/* Gives up the picture that is being made. */
void view_session_interrupt(view_session *session);

/* Why the picture is not the chain's, or NULL. */
const char *view_session_problem(const view_session *session);

/* Seconds for which the worker has been at its request; 0 if it is idle. */
double view_session_wait(const view_session *session);

/* --- Files (reload.c) --- */

bool view_session_load_chain(view_session *session, const char *file);
void view_session_file_changed(void *session, const char *path);

/* Watches the input, the chain files and what the steps name; also what `outline` lists. */
void view_session_watch(view_session *session, const view_outline *outline);

/* Has the chain built anew. */
void view_session_rebuild(view_session *session);

#endif
