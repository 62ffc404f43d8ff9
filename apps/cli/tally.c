#include "tally.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct cli_notice {
    char *text; /* without the name of the file */
    int32_t repeats;
} cli_notice;

static int by_text(const void *a, const void *b)
{
    return strcmp(((const cli_notice *)a)->text, ((const cli_notice *)b)->text);
}

static const char *after_name(const char *message, const char *path)
{
    const char *name = CLI_PRINTABLE(path);
    size_t length = strlen(name);
    bool named = strncmp(message, name, length) == 0 && strncmp(message + length, ": ", 2) == 0;
    return named ? message + length + 2 : message;
}

static bool is_new(cli_tally *tally, const char *text)
{
    cli_notice *notice = cli_resize(NULL, 1, sizeof *notice);
    *notice = (cli_notice){.text = cli_format("%s", text)};
    pthread_mutex_lock(&tally->lock);
    cli_notice **found = tsearch(notice, &tally->tree, by_text);
    bool first = !found || *found == notice;
    if (first) {
        tally->notices = cli_grow(tally->notices, tally->count, sizeof(cli_notice *));
        tally->notices[tally->count++] = notice;
    } else {
        (*found)->repeats++;
        free(notice->text);
        free(notice);
    }
    pthread_mutex_unlock(&tally->lock);
    return first;
}

static void write_log(void *user, pxf_log_level level, const char *message)
{
    const cli_tally_source *source = user;
    const cli_args *args = source->tally->args;
    const char *text = after_name(message, source->task->input);
    const cli_files *lists[] = {&source->task->outputs, &source->task->seconds};
    for (size_t k = 0; k < CLI_COUNT(lists); k++)
        for (int32_t i = 0; i < lists[k]->count; i++)
            if (lists[k]->items[i].role->pattern.named)
                text = after_name(text, lists[k]->items[i].path);
    if (level != PXF_LOG_NOTICE || args->verbose || args->quiet || is_new(source->tally, text))
        args->io.log.write(args->io.log.user, level, message);
}

pxf_log cli_tally_log(cli_tally_source *source)
{
    return (pxf_log){.write = write_log, .user = source};
}

void cli_tally_finish(cli_tally *tally)
{
    for (size_t i = 0; i < tally->count; i++) {
        cli_notice *notice = tally->notices[i];
        if (notice->repeats > 0)
            cli_say("%d files in all (-v names them): %s", notice->repeats + 1, notice->text);
        tdelete(notice, &tally->tree, by_text);
        free(notice->text);
        free(notice);
    }
    free(tally->notices);
}
