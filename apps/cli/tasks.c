#include "tasks.h"

#include <errno.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

/* It cannot be looked into beforehand. */
static bool is_pipe(const char *path)
{
    struct stat found;
    return strcmp(path, "-") == 0 || (stat(path, &found) == 0 && S_ISFIFO(found.st_mode));
}

static bool is_folder(const char *path)
{
    struct stat found;
    return strcmp(path, "-") != 0 && stat(path, &found) == 0 && S_ISDIR(found.st_mode);
}

/* An image that passes an extension of no format on to its output keeps its own format. */
static void keep_format(const cli_pattern *pattern, cli_task *task)
{
    pxf_file_summary info;
    if (task->still && pattern->named && strcmp(cli_path_extension(pattern->text), ".{ext}") == 0 &&
        pxf_job_check(task->output, NULL, NULL, NULL) != PXF_OK &&
        pxf_file_describe(task->input, NULL, &info, NULL) == PXF_OK)
        snprintf(task->format, sizeof task->format, "%s", info.format);
}

static void add_task(cli_tasks *tasks, const char *input, const char *relative, bool still)
{
    pxf_file_summary info = {0};
    if (still && tasks->pattern.named && !*cli_path_extension(relative) &&
        pxf_file_describe(input, NULL, &info, NULL) != PXF_OK)
        info.format[0] = '\0';
    char *output = cli_pattern_expand(&tasks->pattern, relative, info.format);
    if (tasks->pattern.named && strcmp(output, "-") == 0) {
        free(output);
        output = cli_format("%s", "./-");
    }
    tasks->items = cli_grow(tasks->items, (size_t)tasks->count, sizeof *tasks->items);
    tasks->items[tasks->count++] = (cli_task){
        .input = input ? cli_format("%s", input) : NULL, .output = output, .still = still};
    keep_format(&tasks->pattern, &tasks->items[tasks->count - 1]);
}

/* Always, or only `of_frames`: WebP, say, is for photographs and animations alike. */
static bool makes_video(const cli_args *args, const cli_tasks *tasks, bool of_frames)
{
    pxf_io_options options = cli_tasks_options(args, tasks);
    options.frames = of_frames ? 2 : 0;
    pxf_file_kind kind;
    return pxf_job_check(tasks->pattern.text, &options, &kind, NULL) == PXF_OK &&
           kind == PXF_FILE_VIDEO;
}

/* NumPy's files hold arrays of any kind, and only some are pictures. */
static bool is_other_array(const char *path)
{
    pxf_file_summary info;
    return strcasecmp(cli_path_extension(path), ".npy") == 0 &&
           pxf_file_describe(path, NULL, &info, NULL) == PXF_ERROR_FORMAT;
}

/* A video that is found in a folder counts only if the outputs can hold its frames. */
static void consider(const cli_args *args, cli_tasks *tasks, const char *path, const char *relative,
                     bool named)
{
    pxf_file_kind kind;
    pxf_error error;
    if (pxf_file_classify(path, &kind, &error) != PXF_OK) {
        cli_say_error(NULL, &error);
        tasks->failed++;
    } else if ((kind == PXF_FILE_IMAGE && (named || !is_other_array(path))) || !tasks->several ||
               (named && is_pipe(path)) ||
               ((named || makes_video(args, tasks, true)) &&
                pxf_video_detect(path) != PXF_VIDEO_NONE)) {
        add_task(tasks, path, relative, kind == PXF_FILE_IMAGE);
        tasks->items[tasks->count - 1].yields =
            !named && kind != PXF_FILE_IMAGE && !makes_video(args, tasks, false);
    } else {
        bool video = kind == PXF_FILE_VIDEO;
        if (args->verbose)
            cli_say("%s: passed over: %s", path, video ? "a video" : "not an image");
        ++*(video ? &tasks->videos : &tasks->passed_over);
    }
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* `outputs` is the folder that the results go to, or NULL. */
static void visit(const cli_args *args, cli_tasks *tasks, FTS *walk, FTSENT *entry,
                  const struct stat *outputs, size_t root_length)
{
    const char *path = entry->fts_path;
    switch (entry->fts_info) {
    case FTS_D:
        if (outputs && entry->fts_level > 0 && entry->fts_statp->st_dev == outputs->st_dev &&
            entry->fts_statp->st_ino == outputs->st_ino) {
            if (!args->quiet)
                cli_say("%s: not read, since the outputs go there", path);
            fts_set(walk, entry, FTS_SKIP);
        }
        break;
    case FTS_DP:
    case FTS_DC:
        break;
    case FTS_F:
        consider(args, tasks, path, path + root_length + strspn(path + root_length, "/"), false);
        break;
    case FTS_DNR:
    case FTS_ERR:
    case FTS_NS:
        cli_say("%s: cannot read: %s", path, strerror(entry->fts_errno));
        tasks->failed++;
        break;
    default:
        tasks->passed_over++;
    }
}

static int walk_folder(const cli_args *args, cli_tasks *tasks, const char *root)
{
    struct stat outputs;
    char *folder = cli_pattern_folder(&tasks->pattern);
    bool known = stat(folder ? folder : ".", &outputs) == 0;
    free(folder);
    char *roots[] = {(char *)root, NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    if (!walk)
        return cli_fail(CLI_FAILED, "%s: cannot read: %s", root, strerror(errno));
    size_t root_length = strlen(root);
    while (root_length > 0 && root[root_length - 1] == '/')
        root_length--;
    FTSENT *entry;
    for (errno = 0; (entry = fts_read(walk)); errno = 0)
        visit(args, tasks, walk, entry, known ? &outputs : NULL, root_length);
    int cause = errno;
    fts_close(walk);
    return cause ? cli_fail(CLI_FAILED, "%s: cannot read: %s", root, strerror(cause)) : CLI_DONE;
}

static int by_output(const void *a, const void *b)
{
    const cli_task *first = *(cli_task *const *)a, *second = *(cli_task *const *)b;
    int order = strcmp(first->output_place, second->output_place);
    return order ? order : (first > second) - (first < second);
}

static int place_to_output(const void *place, const void *task)
{
    return strcmp(place, (*(cli_task *const *)task)->output_place);
}

/* The first task but `reader` whose output is its input, or NULL. */
static const cli_task *find_writer(cli_task **sorted, size_t count, const cli_task *reader)
{
    const char *place = reader->input_place;
    cli_task **at = bsearch(place, sorted, count, sizeof(cli_task *), place_to_output);
    while (at && at > sorted && place_to_output(place, at - 1) == 0)
        at--;
    for (; at && at < sorted + count && place_to_output(place, at) == 0; at++)
        if (*at != reader)
            return *at;
    return NULL;
}

static int check_input(const cli_args *args, cli_task *task, const cli_task *writer)
{
    bool own = strcmp(task->input_place, task->output_place) == 0;
    if (args->skip_existing)
        task->left_out = writer != NULL; /* it is the result of an earlier run */
    else if (writer && !own)
        return cli_fail(CLI_USAGE,
                        "the output of %s would replace the input %s. Nothing was written",
                        writer->input, task->input);
    else if (own && !writer && !args->io.in_place)
        return cli_fail(CLI_USAGE,
                        "%s would be replaced by its own output; give --in-place to "
                        "allow that. Nothing was written",
                        task->input);
    return CLI_DONE;
}

/* Cameras save twins under one name. A raw file that cannot be read, or the clip of a live photo,
 * leaves the output to the other. */
static void give_way(const cli_args *args, cli_tasks *tasks, cli_task *task, const cli_task *other)
{
    if (task->left_out || strcmp(task->input_place, task->output_place) == 0)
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

/* `sorted` has the tasks in the order of their outputs. */
static int check_clashes(const cli_args *args, cli_tasks *tasks, cli_task **sorted)
{
    size_t count = (size_t)tasks->count;
    for (cli_task *task = tasks->items; task < tasks->items + count; task++)
        CLI_TRY(check_input(args, task, find_writer(sorted, count, task)));
    for (size_t i = 1; i < count; i++)
        if (strcmp(sorted[i - 1]->output_place, sorted[i]->output_place) == 0) {
            give_way(args, tasks, sorted[i - 1], sorted[i]);
            give_way(args, tasks, sorted[i], sorted[i - 1]);
        }
    const cli_task *before = NULL;
    for (size_t i = 0; i < count; i++) {
        if (sorted[i]->left_out)
            continue;
        if (before && strcmp(before->output_place, sorted[i]->output_place) == 0)
            return cli_fail(CLI_USAGE,
                            "%s and %s would both be written to %s; tell them apart with "
                            "{name} or {ext} in -o. Nothing was written",
                            before->input, sorted[i]->input, before->output);
        before = sorted[i];
    }
    return CLI_DONE;
}

static int check_several(const cli_args *args, cli_tasks *tasks)
{
    cli_task **sorted = cli_resize(NULL, (size_t)tasks->count, sizeof(cli_task *));
    for (int32_t i = 0; i < tasks->count; i++) {
        cli_task *task = sorted[i] = &tasks->items[i];
        task->input_place = cli_path_canonical(task->input);
        task->output_place = cli_path_canonical(task->output);
    }
    qsort(sorted, (size_t)tasks->count, sizeof(cli_task *), by_output);
    int status = check_clashes(args, tasks, sorted);
    free(sorted);
    return status;
}

static void free_task(cli_task *task)
{
    free(task->input);
    free(task->output);
    free(task->input_place);
    free(task->output_place);
}

static void drop_needless(const cli_args *args, cli_tasks *tasks)
{
    int32_t kept = 0;
    for (int32_t i = 0; i < tasks->count; i++) {
        cli_task *task = &tasks->items[i];
        struct stat found;
        bool exists = args->skip_existing && strcmp(task->output, "-") != 0 &&
                      stat(task->output, &found) == 0 && S_ISREG(found.st_mode);
        tasks->existing += exists && !task->left_out;
        if (exists || task->left_out)
            free_task(task);
        else
            tasks->items[kept++] = *task;
    }
    tasks->count = kept;
}

static int add_operand(const cli_args *args, cli_tasks *tasks, const char *operand)
{
    CLI_TRY(cli_check_size(args, operand));
    if (is_folder(operand))
        return walk_folder(args, tasks, operand);
    const char *slash = strrchr(operand, '/');
    const char *relative = slash ? slash + 1 : strcmp(operand, "-") == 0 ? "stdin" : operand;
    consider(args, tasks, operand, relative, true);
    return CLI_DONE;
}

int cli_tasks_collect(const cli_args *args, cli_tasks *tasks)
{
    const cli_words *operands = &args->operands;
    *tasks = (cli_tasks){.pattern = cli_pattern_read(args->output, args->io.format)};
    tasks->several = operands->count > 1 || (operands->count == 1 && is_folder(operands->items[0]));
    if (operands->count == 0 && tasks->pattern.named)
        return cli_fail(CLI_USAGE, "with no input, -o needs a file's name, not a folder or {name}");
    if (operands->count == 0)
        add_task(tasks, NULL, NULL, false);
    for (int32_t i = 0; i < operands->count; i++)
        CLI_TRY(add_operand(args, tasks, operands->items[i]));
    if (tasks->several && tasks->count > 0)
        CLI_TRY(check_several(args, tasks));
    drop_needless(args, tasks);
    return CLI_DONE;
}

void cli_tasks_free(cli_tasks *tasks)
{
    for (int32_t i = 0; i < tasks->count; i++)
        free_task(&tasks->items[i]);
    free(tasks->items);
    free(tasks->pattern.text);
}

pxf_io_options cli_tasks_options(const cli_args *args, const cli_tasks *tasks)
{
    pxf_io_options options = args->io;
    options.plain_output = !tasks->pattern.numbered;
    return options;
}

bool cli_task_replaces_input(const cli_task *task)
{
    if (!task->input)
        return false;
    char *input = cli_path_canonical(task->input), *output = cli_path_canonical(task->output);
    bool same = strcmp(input, output) == 0;
    free(input);
    free(output);
    return same;
}

pxf_status cli_task_run(const cli_task *task, pxf_chain *chain, pxf_io_options options,
                        pxf_error *error)
{
    if (!options.format && task->format[0])
        options.format = task->format;
    return pxf_job_run(chain, task->input, task->output, &options, error);
}

int cli_task_prepare(const cli_tasks *tasks, const cli_task *task)
{
    if (!tasks->pattern.numbered)
        return tasks->pattern.named ? cli_path_make_folders(task->output) : CLI_DONE;
    char *fixed = cli_format("%s", task->output), *end = fixed;
    for (const char *at = task->output; *at && (*at != '%' || *++at == '%'); at++)
        *end++ = *at;
    *end = '\0';
    int status = cli_path_make_folders(fixed);
    free(fixed);
    return status;
}
