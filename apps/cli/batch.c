/* Several files at once: each worker takes the next one, with a chain of its own. */
#include "progress.h"
#include "tally.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLED_FILES = 8 };

typedef struct batch {
    const cli_tasks *tasks;
    pxf_io_options options;
    uint64_t mean_pixels;
    bool sharing; /* workers split the memory between them */
    pthread_mutex_t lock;
    int32_t *queue, queued, next;
    int32_t *postponed, postponed_count;
    int32_t written, failed; /* tasks */
    int32_t files;           /* that those have written */
    cli_bar bar;
    cli_tally tally;
} batch;

typedef struct worker {
    batch *batch;
    pxf_chain *chain;
    pthread_t thread;
} worker;

/* The cores and the memory that the library allows itself; one core if it cannot say. */
static pxf_device_info describe_cpu(void)
{
    pxf_device *cpu;
    pxf_device_info info = {.units = 1};
    if (pxf_device_open("cpu", NULL, &cpu, NULL) == PXF_OK)
        info = *pxf_device_describe(cpu);
    pxf_device_close(cpu);
    return info;
}

/* Enough to tell the library whether a GPU will pay, without opening every file twice. */
static uint64_t mean_pixels(const cli_tasks *tasks)
{
    uint64_t sum = 0, seen = 0;
    for (int32_t i = 0; i < tasks->count; i += tasks->count / SAMPLED_FILES + 1) {
        pxf_file_summary info;
        if (tasks->items[i].still && !pxf_file_describe(tasks->items[i].input, NULL, &info, NULL)) {
            sum += (uint64_t)info.shape.width * (uint64_t)info.shape.height;
            seen++;
        }
    }
    return seen ? sum / seen : 0;
}

static pxf_status run_task(const worker *self, const cli_task *task, int32_t files_to_come)
{
    batch *b = self->batch;
    if (cli_task_prepare(task) != CLI_DONE)
        return PXF_ERROR_IO;
    pxf_io_options options = b->options;
    cli_tally_source source = {&b->tally, task};
    options.log = cli_tally_log(&source);
    options.pixels_to_come = b->mean_pixels * (uint64_t)files_to_come;
    pxf_error error;
    pxf_status status = cli_task_run(task, self->chain, options, &error);
    if (status == PXF_OK || status == PXF_ERROR_CANCELLED ||
        (status == PXF_ERROR_LIMIT && b->sharing))
        return status;
    cli_say_error(strstr(error.message, CLI_PRINTABLE(task->input)) ? NULL : task->input, &error);
    return status;
}

static void *work(void *argument)
{
    const worker *self = argument;
    batch *b = self->batch;
    pthread_mutex_lock(&b->lock);
    while (b->next < b->queued && !cli_stop_asked()) {
        int32_t index = b->queue[b->next++], files_to_come = b->queued - b->next;
        pthread_mutex_unlock(&b->lock);
        pxf_status status = run_task(self, &b->tasks->items[index], files_to_come);
        pthread_mutex_lock(&b->lock);
        b->files += status == PXF_OK ? b->tasks->items[index].outputs.count : 0;
        if (status == PXF_OK)
            b->written++;
        else if (status == PXF_ERROR_LIMIT && b->sharing)
            b->postponed[b->postponed_count++] = index;
        else if (status != PXF_ERROR_CANCELLED)
            b->failed++;
        cli_bar_update(&b->bar, b->written + b->failed, b->tasks->count, "files", 0);
    }
    pthread_mutex_unlock(&b->lock);
    return NULL;
}

/* A worker that cannot be started leaves its share to the others. */
static void work_together(batch *b, pxf_chain *chain, int32_t wanted)
{
    worker *workers = cli_resize(NULL, (size_t)wanted, sizeof *workers);
    workers[0] = (worker){.batch = b, .chain = chain};
    int32_t count = 1;
    for (; count < wanted; count++) {
        worker *next = &workers[count];
        *next = (worker){.batch = b};
        if (pxf_chain_clone(chain, NULL, &next->chain, NULL) != PXF_OK)
            break;
        if (pthread_create(&next->thread, NULL, work, next) != 0) {
            pxf_chain_destroy(next->chain);
            break;
        }
    }
    work(&workers[0]);
    for (int32_t i = 1; i < count; i++) {
        pthread_join(workers[i].thread, NULL);
        pxf_chain_destroy(workers[i].chain);
    }
    free(workers);
}

static void print_summary(const batch *b)
{
    const cli_tasks *tasks = b->tasks;
    const struct {
        int32_t count;
        const char *what;
    } parts[] = {
        {b->failed + tasks->failed, "failed"},
        {tasks->existing, "skipped as existing"},
        {tasks->videos, "passed over as videos"},
        {tasks->companions, "passed over as second inputs"},
        {tasks->passed_over, "passed over as not images"},
        {tasks->count - b->written - b->failed, "not done"},
    };
    char rest[320] = "";
    for (size_t i = 0, length = 0; i < CLI_COUNT(parts); i++)
        if (parts[i].count > 0)
            length += (size_t)snprintf(rest + length, sizeof rest - length, ", %d %s",
                                       parts[i].count, parts[i].what);
    cli_say("%d file%s written in %.2f s%s", b->files, b->files == 1 ? "" : "s",
            cli_seconds() - b->bar.start, rest);
}

/* Videos keep all cores busy on their own, so they wait until the images are done; as do images
 * that need more than one worker's share of the memory. */
static void run_all(batch *b, pxf_chain *chain)
{
    for (int32_t i = 0; i < b->tasks->count; i++) {
        if (b->tasks->items[i].still)
            b->queue[b->queued++] = i;
        else
            b->postponed[b->postponed_count++] = i;
    }
    pxf_io_options alone = b->options;
    pxf_device_info cpu = describe_cpu();
    int32_t threads = alone.threads ? alone.threads : cpu.units;
    int32_t workers = threads < b->queued ? threads : b->queued;
    if (workers > 1) {
        uint64_t memory = alone.max_memory ? alone.max_memory : cpu.memory_bytes / 2;
        b->options.max_memory = memory / workers + 1;
        b->options.threads = (threads + workers - 1) / workers;
        b->sharing = true;
    }
    work_together(b, chain, workers > 1 ? workers : 1);
    memcpy(b->queue, b->postponed, (size_t)b->postponed_count * sizeof *b->queue);
    b->queued = b->postponed_count;
    b->next = 0;
    b->options = alone;
    b->sharing = false;
    work_together(b, chain, 1);
}

int cli_tasks_run(const cli_args *args, const cli_tasks *tasks, pxf_chain *chain)
{
    batch b = {.tasks = tasks,
               .options = cli_tasks_options(args, tasks),
               .bar = cli_bar_start(args),
               .tally = {.args = args, .lock = PTHREAD_MUTEX_INITIALIZER},
               .mean_pixels = mean_pixels(tasks),
               .lock = PTHREAD_MUTEX_INITIALIZER,
               .queue = cli_resize(NULL, (size_t)tasks->count, sizeof *b.queue),
               .postponed = cli_resize(NULL, (size_t)tasks->count, sizeof *b.postponed)};
    b.options.progress = cli_stop_progress;
    run_all(&b, chain);
    cli_status_line("");
    cli_tally_finish(&b.tally);
    if (!args->quiet)
        print_summary(&b);
    free(b.queue);
    free(b.postponed);
    return tasks->failed > 0 || b.written < tasks->count ? CLI_FAILED : CLI_DONE;
}
