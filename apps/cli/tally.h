/* Notices of a run over several files: each is said once, and then counted. */
#ifndef CLI_TALLY_H
#define CLI_TALLY_H

#include "tasks.h"

#include <pthread.h>

/* Start with `args` and an initialised lock. */
typedef struct cli_tally {
    const cli_args *args;
    pthread_mutex_t lock;
    void *tree;
    struct cli_notice **notices; /* as they came */
    size_t count;
} cli_tally;

typedef struct cli_tally_source {
    cli_tally *tally;
    const cli_task *task;
} cli_tally_source;

/* The log for one task; `source` outlives it. */
pxf_log cli_tally_log(cli_tally_source *source);

/* Says how many more files each notice was for, and frees the tally. */
void cli_tally_finish(cli_tally *tally);

#endif
