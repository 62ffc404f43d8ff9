/* Finds the files that several tasks have in common, before any of them runs. */
#include "tasks.h"

#include <stdlib.h>
#include <string.h>

typedef struct claim {
    cli_task *task;
    const cli_file *file;
} claim;

/* In the order of their places. */
typedef struct claims {
    claim *items;
    size_t count;
} claims;

static int by_place(const void *a, const void *b)
{
    const claim *first = a, *second = b;
    const int order = strcmp(first->file->place, second->file->place);
    if (order || first->task != second->task)
        return order ? order : (first->task > second->task) - (first->task < second->task);
    return (first->file > second->file) - (first->file < second->file);
}

static claims list_claims(const cli_tasks *tasks, bool outputs)
{
    const cli_roles *roles = outputs ? &tasks->outputs : &tasks->seconds;
    claims all = {cli_resize(NULL, (size_t)tasks->count * (size_t)roles->count, sizeof(claim)), 0};
    for (cli_task *task = tasks->items; task < tasks->items + tasks->count; task++) {
        const cli_files *files = outputs ? &task->outputs : &task->seconds;
        if (!task->input_place)
            task->input_place = cli_path_canonical(task->input);
        for (cli_file *file = files->items; file < files->items + files->count; file++) {
            file->place = cli_path_canonical(file->path);
            all.items[all.count++] = (claim){task, file};
        }
    }
    qsort(all.items, all.count, sizeof *all.items, by_place);
    return all;
}

/* The first task but `other_than` that has a claim on the place, or NULL. */
static const cli_task *find_claim(const claims *all, const char *place, const cli_task *other_than)
{
    size_t first = 0;
    for (size_t end = all->count; first < end;) {
        const size_t middle = (first + end) / 2;
        if (strcmp(all->items[middle].file->place, place) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    for (; first < all->count && strcmp(all->items[first].file->place, place) == 0; first++)
        if (all->items[first].task != other_than)
            return all->items[first].task;
    return NULL;
}

/* A mask may lie beside its picture, or in a folder below. */
void cli_tasks_find_companions(const cli_args *args, cli_tasks *tasks)
{
    const claims seconds = list_claims(tasks, false);
    for (cli_task *task = tasks->items; task < tasks->items + tasks->count; task++) {
        const cli_task *reader = task->named ? NULL : find_claim(&seconds, task->input_place, task);
        if (!reader)
            continue;
        if (args->verbose)
            cli_say("%s: passed over: a second input of %s", task->input, reader->input);
        task->left_out = true;
        tasks->companions++;
    }
    free(seconds.items);
}

static bool writes(const cli_task *task, const char *place)
{
    for (int32_t i = 0; i < task->outputs.count; i++)
        if (strcmp(task->outputs.items[i].place, place) == 0)
            return true;
    return false;
}

static int refuse_replacing(const cli_task *writer, const char *input)
{
    return cli_fail(CLI_USAGE, "the output of %s would replace the input %s. Nothing was written",
                    writer->input, input);
}

static int check_inputs(const cli_args *args, cli_task *task, const claims *outputs)
{
    const cli_task *writer = find_claim(outputs, task->input_place, task);
    const bool own = writes(task, task->input_place);
    if (args->skip_existing) {
        task->left_out = writer != NULL; /* it is the result of an earlier run */
        return CLI_DONE;
    }
    if (writer && !own)
        return refuse_replacing(writer, task->input);
    if (own && !writer && !args->io.in_place)
        return cli_fail(CLI_USAGE,
                        "%s would be replaced by its own output; give --in-place to "
                        "allow that. Nothing was written",
                        task->input);
    for (int32_t i = 0; i < task->seconds.count; i++) {
        const cli_file *second = &task->seconds.items[i];
        if ((writer = find_claim(outputs, second->place, args->io.in_place ? task : NULL)))
            return refuse_replacing(writer, second->path);
    }
    return CLI_DONE;
}

/* Cameras save twins under one name. A raw file that cannot be read, or the clip of a live photo,
 * leaves the output to the other. */
static void give_way(const cli_args *args, cli_tasks *tasks, cli_task *task, const cli_task *other)
{
    if (task->left_out || task == other || writes(task, task->input_place))
        return;
    if (task->yields && other->still) {
        task->left_out = true;
        tasks->videos++;
    }
    pxf_file_summary info;
    pxf_io_options options = args->io;
    options.log = (pxf_log){0};
    pxf_error error;
    if (!task->still || pxf_file_describe(task->input, &options, &info, &error) == PXF_OK)
        return;
    cli_say_error(NULL, &error);
    task->left_out = true;
    tasks->failed++;
}

static const char *picture_of(const claim *one)
{
    return one->file->role->picture ? one->file->role->picture : "the result";
}

static int refuse_sharing(const claim *first, const claim *second)
{
    const cli_role *role = second->file->role;
    if (first->file->role == role)
        return cli_fail(CLI_USAGE,
                        "%s and %s would both be written to %s; tell them apart with "
                        "{name} or {ext} in %s. Nothing was written",
                        first->task->input, second->task->input, first->file->path,
                        role->picture ? "--save" : "-o");
    return cli_fail(CLI_USAGE,
                    "%s of %s and %s of %s would both be written to %s. Nothing was written",
                    picture_of(first), first->task->input, picture_of(second), second->task->input,
                    first->file->path);
}

static int check_clashes(const cli_args *args, cli_tasks *tasks, const claims *outputs)
{
    const claim *end = outputs->items + outputs->count, *before = NULL;
    for (cli_task *task = tasks->items; task < tasks->items + tasks->count; task++)
        CLI_TRY(check_inputs(args, task, outputs));
    for (const claim *one = outputs->items; one + 1 < end; one++)
        if (strcmp(one[0].file->place, one[1].file->place) == 0) {
            give_way(args, tasks, one[0].task, one[1].task);
            give_way(args, tasks, one[1].task, one[0].task);
        }
    for (const claim *one = outputs->items; one < end; one++) {
        if (one->task->left_out)
            continue;
        if (before && strcmp(before->file->place, one->file->place) == 0)
            return refuse_sharing(before, one);
        before = one;
    }
    return CLI_DONE;
}

int cli_tasks_check_clashes(const cli_args *args, cli_tasks *tasks)
{
    const claims outputs = list_claims(tasks, true);
    const int status = check_clashes(args, tasks, &outputs);
    free(outputs.items);
    return status;
}
