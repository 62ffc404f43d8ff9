#include "base/pool.h"

#include "base/system.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Waking a sleeping thread costs as much as a small task, so look for a moment first. */
static const double SPIN_SECONDS = 50e-6;

enum { LOOKS_BETWEEN_TIMES = 32 };

typedef struct batch {
    struct batch *next;
    pxf_task *task;
    void *context;
    int32_t count, joined;
    atomic_int started, helpers;
} batch;

struct pxf_pool {
    pthread_mutex_t lock;
    pthread_cond_t work, done;
    batch *batches;
    atomic_uint posted;
    _Atomic double awake_until;
    int64_t process;
    int32_t threads, running;
    bool closing;
    pthread_t workers[];
};

/* A thread that spins without this slows another that shares its core. */
static void relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static void drain(batch *work, int32_t worker)
{
    for (int32_t index; (index = atomic_fetch_add(&work->started, 1)) < work->count;)
        work->task(work->context, index, worker);
}

static batch *find_work(const pxf_pool *pool)
{
    batch *work = pool->batches;
    while (work && atomic_load(&work->started) >= work->count)
        work = work->next;
    return work;
}

static void wait_for_work(pxf_pool *pool)
{
    unsigned seen = atomic_load(&pool->posted);
    pthread_mutex_unlock(&pool->lock);
    const double until = fmax(pxf_seconds() + SPIN_SECONDS, atomic_load(&pool->awake_until));
    while (atomic_load(&pool->posted) == seen && pxf_seconds() < until)
        for (int32_t i = 0; i < LOOKS_BETWEEN_TIMES && atomic_load(&pool->posted) == seen; i++)
            relax();
    pthread_mutex_lock(&pool->lock);
    if (atomic_load(&pool->posted) == seen)
        pthread_cond_wait(&pool->work, &pool->lock);
}

static void *serve(void *argument)
{
    pxf_pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        batch *work = find_work(pool);
        if (!work) {
            wait_for_work(pool);
            continue;
        }
        int32_t worker = ++work->joined;
        atomic_fetch_add(&work->helpers, 1);
        pthread_mutex_unlock(&pool->lock);
        drain(work, worker);
        pthread_mutex_lock(&pool->lock);
        if (atomic_fetch_sub(&work->helpers, 1) == 1)
            pthread_cond_broadcast(&pool->done);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

pxf_pool *pxf_pool_create(int32_t threads)
{
    pxf_pool *pool = calloc(1, sizeof *pool + (size_t)threads * sizeof(pthread_t));
    if (!pool)
        return NULL;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->work, NULL);
    pthread_cond_init(&pool->done, NULL);
    pool->threads = threads;
    pool->process = pxf_process_id();
    return pool;
}

void pxf_pool_destroy(pxf_pool *pool)
{
    /* A forked child has none of the workers, and its copy of the lock may be held. */
    if (pool && pool->process == pxf_process_id()) {
        pthread_mutex_lock(&pool->lock);
        pool->closing = true;
        atomic_fetch_add(&pool->posted, 1);
        pthread_cond_broadcast(&pool->work);
        pthread_mutex_unlock(&pool->lock);
        for (int32_t i = 0; i < pool->running; i++)
            pthread_join(pool->workers[i], NULL);
        pthread_cond_destroy(&pool->work);
        pthread_cond_destroy(&pool->done);
        pthread_mutex_destroy(&pool->lock);
    }
    free(pool);
}

int32_t pxf_pool_threads(const pxf_pool *pool)
{
    return pool->threads;
}

void pxf_pool_stay_awake(pxf_pool *pool, double seconds)
{
    atomic_store(&pool->awake_until, pxf_seconds() + seconds);
}

static void post(pxf_pool *pool, batch *work)
{
    pthread_mutex_lock(&pool->lock);
    /* Without a new thread the work is still done, only by fewer. */
    while (pool->running < PXF_MIN(pool->threads, work->count) - 1 &&
           pxf_thread_start(&pool->workers[pool->running], serve, pool))
        pool->running++;
    work->next = pool->batches;
    pool->batches = work;
    atomic_fetch_add(&pool->posted, 1);
    pthread_cond_broadcast(&pool->work);
    pthread_mutex_unlock(&pool->lock);
}

static void retire(pxf_pool *pool, batch *work)
{
    double until = pxf_seconds() + SPIN_SECONDS;
    while (atomic_load(&work->helpers) > 0 && pxf_seconds() < until)
        relax();
    pthread_mutex_lock(&pool->lock);
    batch **link = &pool->batches;
    while (*link != work)
        link = &(*link)->next;
    *link = work->next;
    while (atomic_load(&work->helpers) > 0)
        pthread_cond_wait(&pool->done, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

void pxf_pool_run(pxf_pool *pool, int32_t count, pxf_task *task, void *context)
{
    batch work = {.task = task, .context = context, .count = count};
    bool shared = count > 1 && pool->threads > 1 && pool->process == pxf_process_id();
    if (shared)
        post(pool, &work);
    drain(&work, 0);
    if (shared)
        retire(pool, &work);
}
