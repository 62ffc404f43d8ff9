#include "progress.h"
#include "tasks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct watch {
    cli_bar bar;
    pxf_progress latest;
} watch;

static bool show_progress(void *user, const pxf_progress *progress)
{
    watch *w = user;
    w->latest = *progress;
    cli_bar_update(&w->bar, progress->done, progress->total, progress->frames ? "frames" : "rows",
                   progress->dropped);
    return cli_stop_progress(NULL, progress);
}

static int run_one(const cli_args *args, const cli_tasks *tasks, pxf_chain *chain)
{
    const cli_task *task = &tasks->items[0];
    CLI_TRY(cli_task_prepare(task));
    watch w = {.bar = cli_bar_start(args)};
    pxf_io_options options = cli_tasks_options(args, tasks);
    options.progress = show_progress;
    options.user = &w;
    pxf_error error;
    pxf_status status = cli_task_run(task, chain, options, &error);
    cli_status_line("");
    bool recorded = w.latest.frames && w.latest.done > 0;
    if (status != PXF_OK && !(status == PXF_ERROR_CANCELLED && recorded))
        return cli_error(&error);
    if (recorded && (w.bar.shown || (status != PXF_OK && !args->quiet)))
        cli_say("%s: %s%" PRId64 " frames in %.2f s", task->outputs.items->path,
                status == PXF_OK ? "" : "stopped after ", w.latest.done,
                cli_seconds() - w.bar.start);
    return status == PXF_OK ? CLI_DONE : CLI_FAILED;
}

static bool is_same_file(const char *a, const char *b)
{
    char *one = cli_path_canonical(a), *other = cli_path_canonical(b);
    bool same = strcmp(one, other) == 0;
    free(one);
    free(other);
    return same;
}

static int spare(const char *path, const cli_tasks *tasks, const pxf_io_options *options)
{
    pxf_error error;
    for (const cli_task *task = tasks->items; task < tasks->items + tasks->count; task++)
        for (int32_t i = 0; i < task->outputs.count; i++) {
            const char *output = task->outputs.items[i].path;
            if (pxf_job_spare(path, output, options, &error) != PXF_OK &&
                !(task->input && is_same_file(task->input, output)))
                return cli_error(&error);
        }
    return CLI_DONE;
}

/* No output may replace what the chain is made from, and that is known before any is written. */
static int spare_chain(const cli_args *args, const cli_tasks *tasks, const pxf_chain *chain)
{
    pxf_io_options options = cli_tasks_options(args, tasks);
    for (int32_t i = 0; i < args->bindings.count; i++)
        CLI_TRY(spare(args->bindings.items[i].value, tasks, &options));
    for (int32_t i = 0; i < args->piece_count; i++)
        if (args->pieces[i].file)
            CLI_TRY(spare(args->pieces[i].file, tasks, &options));
    for (int32_t i = 0; pxf_chain_file(chain, i); i++)
        CLI_TRY(spare(pxf_chain_file(chain, i), tasks, &options));
    return CLI_DONE;
}

/* A job takes all of its outputs' names as patterns, or none. */
static int check_plain_names(const cli_task *task)
{
    for (int32_t i = 0; i < task->outputs.count; i++) {
        const cli_file *file = &task->outputs.items[i];
        const cli_pattern as_read = cli_pattern_read(file->path, NULL);
        free(as_read.text);
        if (as_read.numbered && !file->role->pattern.numbered)
            return cli_fail(CLI_USAGE,
                            "%s looks like a numbered sequence, and cannot be written beside one",
                            file->path);
    }
    return CLI_DONE;
}

/* With {ext}, each file has a format of its own, and fails on its own. */
static int check_outputs(const cli_args *args, const cli_tasks *tasks)
{
    const pxf_io_options options = cli_tasks_options(args, tasks);
    for (int32_t i = 0; !options.plain_output && i < tasks->count; i++)
        CLI_TRY(check_plain_names(&tasks->items[i]));
    for (int32_t i = 0; i < tasks->outputs.count; i++)
        if (strstr(tasks->outputs.items[i].pattern.text, "{ext}"))
            return CLI_DONE;
    pxf_error error;
    if (tasks->count == 0 || cli_task_check(tasks->items, options, NULL, &error) == PXF_OK)
        return CLI_DONE;
    return cli_error(&error);
}

static int run_tasks(const cli_args *args, const cli_tasks *tasks, pxf_chain *chain)
{
    CLI_TRY(check_outputs(args, tasks));
    CLI_TRY(spare_chain(args, tasks, chain));
    cli_stop_catch();
    if (tasks->several)
        return cli_tasks_run(args, tasks, chain);
    if (tasks->existing > 0 && !args->quiet) {
        if (tasks->outputs.count == 1)
            cli_say("skipped: the output exists");
        else
            cli_say("skipped as existing: %d of %d outputs", tasks->existing, tasks->outputs.count);
    }
    if (tasks->count > 0)
        return run_one(args, tasks, chain);
    return tasks->failed > 0 ? CLI_FAILED : CLI_DONE;
}

static int run(const cli_args *args, cli_engine *engine)
{
    cli_tasks tasks;
    int status = cli_tasks_collect(args, &engine->deferred, &tasks);
    if (status == CLI_DONE)
        status = run_tasks(args, &tasks, engine->chain);
    cli_tasks_free(&tasks);
    return status;
}

static int check_standard_output(const cli_args *args, const char *option, const char *output)
{
    if (!output || strcmp(output, "-") != 0)
        return CLI_DONE;
    if (!args->io.format)
        return cli_fail(CLI_USAGE, "%s needs --format, such as --format png", option);
    if (isatty(STDOUT_FILENO))
        return cli_fail(CLI_USAGE, "standard output is a terminal: redirect it, or name a file");
    return CLI_DONE;
}

static int check_standard_input(const cli_args *args)
{
    int32_t readers = 0;
    for (int32_t i = 0; i < args->bindings.count; i++)
        readers += strcmp(args->bindings.items[i].value, "-") == 0;
    for (int32_t i = 0; readers > 0 && i < args->operands.count; i++)
        readers += strcmp(args->operands.items[i], "-") == 0;
    return readers > 1 ? cli_fail(CLI_USAGE, "only one input can come from standard input")
                       : CLI_DONE;
}

int cli_run(const cli_args *args)
{
    if (!args->output && args->saves.count == 0)
        return cli_fail(CLI_USAGE, "no output: name it with -o");
    if (args->operands.count == 0 && !args->io.width)
        return cli_fail(CLI_USAGE, "no input: name one, or give --size to start from black");
    CLI_TRY(check_standard_input(args));
    CLI_TRY(check_standard_output(args, "-o -", args->output));
    for (int32_t i = 0; i < args->saves.count; i++)
        CLI_TRY(check_standard_output(args, "--save NAME=-", args->saves.items[i].value));
    int status = cli_with_job_engine(args, run);
    if (status != CLI_DONE)
        cli_stop_deliver();
    return status;
}
