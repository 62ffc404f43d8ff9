#include "tasks.h"

#include <errno.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

/* An image that passes an extension of no format on to an output keeps its own format. The option
 * would also overrule the name of -o, so with that it is for -o alone to ask. */
static void keep_format(cli_task *task)
{
    const cli_files *outputs = &task->outputs;
    const int32_t count = outputs->items->role->picture ? outputs->count : 1;
    pxf_file_summary info;
    for (const cli_file *file = outputs->items; task->still && file < outputs->items + count;
         file++)
        if (file->role->pattern.named &&
            strcmp(cli_path_extension(file->role->pattern.text), ".{ext}") == 0 &&
            pxf_job_check(file->path, NULL, NULL, NULL) != PXF_OK &&
            pxf_file_describe(task->input, NULL, &info, NULL) == PXF_OK)
            snprintf(task->format, sizeof task->format, "%s", info.format);
}

static cli_files name_files(const cli_roles *roles, const char *relative, const char *extension)
{
    cli_files files = {cli_resize(NULL, (size_t)roles->count, sizeof(cli_file)), roles->count};
    for (int32_t i = 0; i < roles->count; i++) {
        const cli_role *role = &roles->items[i];
        char *path = cli_pattern_expand(&role->pattern, relative, extension);
        if (role->pattern.named && strcmp(path, "-") == 0) {
            free(path);
            path = cli_format("%s", "./-");
        }
        files.items[i] = (cli_file){.role = role, .path = path};
    }
    return files;
}

static void free_files(const cli_files *files)
{
    for (int32_t i = 0; i < files->count; i++) {
        free(files->items[i].path);
        free(files->items[i].place);
    }
    free(files->items);
}

static cli_task *add_task(cli_tasks *tasks, const char *input, const char *relative, bool still)
{
    pxf_file_summary info = {0};
    if (still && !*cli_path_extension(relative) &&
        pxf_file_describe(input, NULL, &info, NULL) != PXF_OK)
        info.format[0] = '\0';
    tasks->items = cli_grow(tasks->items, (size_t)tasks->count, sizeof *tasks->items);
    cli_task *task = &tasks->items[tasks->count++];
    *task = (cli_task){.input = input ? cli_format("%s", input) : NULL,
                       .outputs = name_files(&tasks->outputs, relative, info.format),
                       .seconds = name_files(&tasks->seconds, relative, info.format),
                       .still = still};
    keep_format(task);
    return task;
}

/* Always, or only `of_frames`: WebP, say, is for photographs and animations alike. */
static bool makes_video(const cli_args *args, const cli_tasks *tasks, bool of_frames)
{
    pxf_io_options options = cli_tasks_options(args, tasks);
    options.frames = of_frames ? 2 : 0;
    pxf_file_kind kind;
    for (int32_t i = 0; i < tasks->outputs.count; i++) {
        const cli_role *role = &tasks->outputs.items[i];
        const cli_task trial = {.outputs = {&(cli_file){role, role->pattern.text, NULL}, 1}};
        if (cli_task_check(&trial, options, &kind, NULL) == PXF_OK && kind == PXF_FILE_VIDEO)
            return true;
    }
    return false;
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
               (named && cli_path_is_pipe(path)) ||
               ((named || makes_video(args, tasks, true)) &&
                pxf_video_detect(path) != PXF_VIDEO_NONE)) {
        cli_task *task = add_task(tasks, path, relative, kind == PXF_FILE_IMAGE);
        task->named = named;
        task->yields = !named && kind != PXF_FILE_IMAGE && !makes_video(args, tasks, false);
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

static bool takes_outputs(const cli_tasks *tasks, const struct stat *folder)
{
    bool takes = false;
    for (int32_t i = 0; !takes && i < tasks->outputs.count; i++) {
        char *path = cli_pattern_folder(&tasks->outputs.items[i].pattern);
        struct stat found;
        takes = stat(path ? path : ".", &found) == 0 && found.st_dev == folder->st_dev &&
                found.st_ino == folder->st_ino;
        free(path);
    }
    return takes;
}

static void visit(const cli_args *args, cli_tasks *tasks, FTS *walk, FTSENT *entry,
                  size_t root_length)
{
    const char *path = entry->fts_path;
    switch (entry->fts_info) {
    case FTS_D:
        if (entry->fts_level > 0 && takes_outputs(tasks, entry->fts_statp)) {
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
    char *roots[] = {(char *)root, NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    if (!walk)
        return cli_fail(CLI_FAILED, "%s: cannot read: %s", root, strerror(errno));
    size_t root_length = strlen(root);
    while (root_length > 0 && root[root_length - 1] == '/')
        root_length--;
    FTSENT *entry;
    for (errno = 0; (entry = fts_read(walk)); errno = 0)
        visit(args, tasks, walk, entry, root_length);
    int cause = errno;
    fts_close(walk);
    return cause ? cli_fail(CLI_FAILED, "%s: cannot read: %s", root, strerror(cause)) : CLI_DONE;
}

static void free_task(cli_task *task)
{
    free(task->input);
    free(task->input_place);
    free_files(&task->outputs);
    free_files(&task->seconds);
}

static void drop_left_out(cli_tasks *tasks)
{
    int32_t kept = 0;
    for (int32_t i = 0; i < tasks->count; i++) {
        if (tasks->items[i].left_out)
            free_task(&tasks->items[i]);
        else
            tasks->items[kept++] = tasks->items[i];
    }
    tasks->count = kept;
}

static void skip_existing(cli_tasks *tasks, cli_task *task)
{
    cli_files *outputs = &task->outputs;
    int32_t kept = 0;
    for (int32_t i = 0; i < outputs->count; i++) {
        const cli_file file = outputs->items[i];
        struct stat found;
        if (strcmp(file.path, "-") == 0 || stat(file.path, &found) != 0 ||
            !S_ISREG(found.st_mode)) {
            outputs->items[kept++] = file;
            continue;
        }
        tasks->existing++;
        free(file.path);
        free(file.place);
    }
    outputs->count = kept;
    task->left_out = kept == 0;
}

static int add_operand(const cli_args *args, cli_tasks *tasks, const char *operand)
{
    CLI_TRY(cli_check_size(args, operand));
    if (cli_path_is_folder(operand))
        return walk_folder(args, tasks, operand);
    consider(args, tasks, operand, cli_path_base(operand), true);
    return CLI_DONE;
}

static int add_role(const cli_args *args, cli_roles *roles, const char *option, cli_role role)
{
    roles->items = cli_grow(roles->items, (size_t)roles->count, sizeof *roles->items);
    roles->items[roles->count++] = role;
    if (args->operands.count == 0 && role.pattern.named)
        return cli_fail(CLI_USAGE, "with no input, %s needs a file's name, not a folder or {name}",
                        option);
    return CLI_DONE;
}

static int list_roles(const cli_args *args, const cli_pairs *seconds, cli_tasks *tasks)
{
    const char *format = args->io.format;
    if (args->output)
        CLI_TRY(add_role(args, &tasks->outputs, "-o",
                         (cli_role){NULL, cli_pattern_read(args->output, format)}));
    for (int32_t i = 0; i < args->saves.count; i++) {
        const cli_pair *pair = &args->saves.items[i];
        CLI_TRY(add_role(args, &tasks->outputs, "--save",
                         (cli_role){pair->name, cli_pattern_read(pair->value, format)}));
    }
    for (int32_t i = 0; i < seconds->count; i++) {
        const cli_pair *pair = &seconds->items[i];
        CLI_TRY(add_role(args, &tasks->seconds, "--input",
                         (cli_role){pair->name, cli_pattern_read_input(pair->value)}));
    }
    return CLI_DONE;
}

int cli_tasks_collect(const cli_args *args, const cli_pairs *seconds, cli_tasks *tasks)
{
    const cli_words *operands = &args->operands;
    *tasks = (cli_tasks){.several = cli_names_several(operands)};
    CLI_TRY(list_roles(args, seconds, tasks));
    if (operands->count == 0)
        add_task(tasks, NULL, NULL, false);
    for (int32_t i = 0; i < operands->count; i++)
        CLI_TRY(add_operand(args, tasks, operands->items[i]));
    if (tasks->several) {
        cli_tasks_find_companions(args, tasks);
        drop_left_out(tasks);
        CLI_TRY(cli_tasks_check_clashes(args, tasks));
        drop_left_out(tasks);
    }
    for (int32_t i = 0; i < tasks->count; i++) {
        tasks->items[i].index = i;
        if (args->skip_existing)
            skip_existing(tasks, &tasks->items[i]);
    }
    drop_left_out(tasks);
    return CLI_DONE;
}

static void free_roles(const cli_roles *roles)
{
    for (int32_t i = 0; i < roles->count; i++)
        free(roles->items[i].pattern.text);
    free(roles->items);
}

void cli_tasks_free(cli_tasks *tasks)
{
    for (int32_t i = 0; i < tasks->count; i++)
        free_task(&tasks->items[i]);
    free(tasks->items);
    free_roles(&tasks->outputs);
    free_roles(&tasks->seconds);
}

pxf_io_options cli_tasks_options(const cli_args *args, const cli_tasks *tasks)
{
    pxf_io_options options = args->io;
    options.plain_output = true;
    for (int32_t i = 0; i < tasks->outputs.count; i++)
        options.plain_output &= !tasks->outputs.items[i].pattern.numbered;
    return options;
}

/* Leaves out that of -o. For free(). */
static pxf_named_file *list_files(const cli_files *files, size_t *count)
{
    pxf_named_file *list = cli_resize(NULL, (size_t)files->count, sizeof *list);
    *count = 0;
    for (const cli_file *file = files->items; file < files->items + files->count; file++)
        if (file->role->picture)
            list[(*count)++] = (pxf_named_file){file->role->picture, file->path};
    return list;
}

static const char *main_output(const cli_task *task)
{
    return task->outputs.items->role->picture ? NULL : task->outputs.items->path;
}

pxf_status cli_task_check(const cli_task *task, pxf_io_options options, pxf_file_kind *kind,
                          pxf_error *error)
{
    options.results = list_files(&task->outputs, &options.result_count);
    const pxf_status status = pxf_job_check(main_output(task), &options, kind, error);
    free((void *)options.results);
    return status;
}

pxf_status cli_task_run(const cli_task *task, pxf_chain *chain, pxf_io_options options,
                        pxf_error *error)
{
    if (!options.format && task->format[0])
        options.format = task->format;
    options.index = (uint64_t)task->index;
    options.results = list_files(&task->outputs, &options.result_count);
    options.inputs = list_files(&task->seconds, &options.input_count);
    const pxf_status status = pxf_job_run(chain, task->input, main_output(task), &options, error);
    free((void *)options.results);
    free((void *)options.inputs);
    return status;
}

static int make_folders(const cli_file *file)
{
    const cli_pattern *pattern = &file->role->pattern;
    if (!pattern->numbered)
        return pattern->named ? cli_path_make_folders(file->path) : CLI_DONE;
    char *fixed = cli_format("%s", file->path), *end = fixed;
    for (const char *at = file->path; *at && (*at != '%' || *++at == '%'); at++)
        *end++ = *at;
    *end = '\0';
    int status = cli_path_make_folders(fixed);
    free(fixed);
    return status;
}

int cli_task_prepare(const cli_task *task)
{
    for (int32_t i = 0; i < task->outputs.count; i++)
        CLI_TRY(make_folders(&task->outputs.items[i]));
    return CLI_DONE;
}
