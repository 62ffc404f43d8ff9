/* From -f and --set to a chain. */
#include "cli.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

/* A piece that ends with ";" only defines, so the next goes on from the picture before it, as it
 * would in one text. Only after such a piece may another statement follow. */
static bool insert_definitions(pxf_chain *chain, const char *text, const char *folder)
{
    if (!strchr(text, '$') || !strchr(text, ';'))
        return false;
    char *whole = cli_format("%s\n$input", text);
    const pxf_status status = pxf_chain_insert(chain, pxf_chain_length(chain), whole, folder, NULL);
    free(whole);
    return status == PXF_OK;
}

static int append_piece(const cli_args *args, pxf_chain *chain, const cli_piece *piece)
{
    pxf_error error;
    char *path = piece->file && strchr(piece->file, '/') ? cli_format("%s", piece->file) : NULL;
    const char *folder = path ? dirname(path) : NULL;
    const bool last = piece == &args->pieces[args->piece_count - 1];
    char *before = piece->file ? pxf_chain_text(chain, -1) : NULL;
    const pxf_status status =
        !last && insert_definitions(chain, piece->text, folder)
            ? PXF_OK
            : pxf_chain_insert(chain, pxf_chain_length(chain), piece->text, folder, &error);
    char *after = before && status == PXF_OK ? pxf_chain_text(chain, -1) : NULL;
    if (after && strcmp(before, after) == 0 && !args->quiet)
        cli_say("%s: the chain file has no steps", piece->file);
    pxf_free(before);
    pxf_free(after);
    free(path);
    if (status == PXF_OK)
        return CLI_DONE;
    cli_say_error(piece->file, &error);
    return cli_exit_status(status);
}

/* By its index, which counts from the end if it is negative, or by its filter. */
static int find_step(const pxf_chain *chain, const char *key, const char *word, int32_t *step)
{
    const int32_t length = pxf_chain_length(chain);
    char *end;
    const long index = strtol(word, &end, 10);
    if (end != word && !*end) {
        if (index < -length || index >= length)
            return cli_fail(CLI_USAGE, "--set %s: the chain has %d steps, which count from 0", key,
                            length);
        *step = (int32_t)(index < 0 ? index + length : index);
        return CLI_DONE;
    }
    cli_nearest nearest = {.word = word};
    int32_t found = 0;
    for (int32_t i = length; i-- > 0;) {
        const char *name = pxf_chain_filter(chain, i)->name;
        cli_nearest_offer(&nearest, name);
        if (strcmp(name, word) == 0) {
            *step = i;
            found++;
        }
    }
    if (found > 1)
        return cli_fail(CLI_USAGE,
                        "--set %s: the chain has %d steps named %s; give one's index, as in %d%s",
                        key, found, word, *step, strchr(key, '.'));
    return found ? CLI_DONE : cli_unknown("step", &nearest, "--set names one of the chain's");
}

static int set_value(pxf_chain *chain, const cli_pair *pair)
{
    const char *dot = strchr(pair->name, '.');
    int32_t step = PXF_VARIABLES;
    if (dot) {
        char *word = cli_format("%.*s", (int)(dot - pair->name), pair->name);
        const int status = find_step(chain, pair->name, word, &step);
        free(word);
        CLI_TRY(status);
    } else if (!pxf_chain_param(chain, PXF_VARIABLES, 0)) {
        return cli_fail(CLI_USAGE,
                        "--set %s: the chain has no variables; define one, as in '%s = 1;', or set "
                        "FILTER.PARAMETER",
                        pair->name, pair->name);
    }
    pxf_error error;
    if (pxf_chain_set_text(chain, step, dot ? dot + 1 : pair->name, pair->value, &error) == PXF_OK)
        return CLI_DONE;
    char *option = cli_format("--set %s", pair->name);
    cli_say_error(option, &error);
    free(option);
    return cli_exit_status(error.status);
}

int cli_chain_build(const cli_args *args, pxf_chain *chain)
{
    for (int32_t i = 0; i < args->piece_count; i++)
        CLI_TRY(append_piece(args, chain, &args->pieces[i]));
    for (int32_t i = 0; i < args->values.count; i++)
        CLI_TRY(set_value(chain, &args->values.items[i]));
    return CLI_DONE;
}

static bool is_input(const cli_args *args, const char *name)
{
    for (int32_t i = 0; i < args->bindings.count; i++)
        if (strcmp(args->bindings.items[i].name, name) == 0)
            return true;
    return false;
}

static int check_reads(const cli_args *args, pxf_chain *chain)
{
    const cli_pairs *bindings = &args->bindings;
    const char **promised = cli_resize(NULL, (size_t)bindings->count + 1, sizeof *promised);
    for (int32_t i = 0; i <= bindings->count; i++)
        promised[i] = i < bindings->count ? bindings->items[i].name : NULL;
    pxf_error error;
    const pxf_status status = pxf_chain_check_names(chain, promised, &error);
    free((void *)promised);
    if (status == PXF_OK)
        return CLI_DONE;
    cli_say_error(NULL, &error);
    const pxf_read_info *read;
    for (int32_t i = 0; (read = pxf_chain_read(chain, i)); i++)
        if (read->unknown && !is_input(args, read->name + 1))
            return cli_fail(CLI_USAGE, "if %s is to be a file, give --input %s=FILE", read->name,
                            read->name + 1);
    return cli_exit_status(status);
}

static int check_saved(const cli_args *args, const pxf_chain *chain, const char *name)
{
    if (strcmp(name, "input") == 0 || is_input(args, name) || pxf_chain_has_array(chain, name))
        return CLI_DONE;
    cli_nearest nearest = {.word = name};
    const pxf_picture_info *picture;
    for (int32_t i = 0; (picture = pxf_chain_picture(chain, i)) && picture->name; i++) {
        if (strcmp(picture->name + 1, name) == 0)
            return CLI_DONE;
        cli_nearest_offer(&nearest, picture->name + 1);
    }
    const char *array;
    for (int32_t step = 0; step < pxf_chain_length(chain); step++)
        for (int32_t i = 0; (array = pxf_chain_array_name(chain, step, i)); i++)
            cli_nearest_offer(&nearest, array);
    return cli_unknown("picture", &nearest,
                       "--save takes one that the chain names, as in '$glow = blur(8);', or a "
                       "buffer that a kernel writes");
}

static bool is_read(const cli_args *args, const pxf_chain *chain, const char *name)
{
    const pxf_read_info *read;
    for (int32_t i = 0; (read = pxf_chain_read(chain, i)); i++)
        if (read->name[0] == '$' && strcmp(read->name + 1, name) == 0)
            return true;
    for (int32_t i = 0; i < args->saves.count; i++)
        if (strcmp(args->saves.items[i].name, name) == 0)
            return true;
    return false;
}

/* The library would say so only as it runs: once for each file, and as that file's failure. */
int cli_chain_check_names(const cli_args *args, pxf_chain *chain)
{
    CLI_TRY(check_reads(args, chain));
    for (int32_t i = 0; i < args->saves.count; i++)
        CLI_TRY(check_saved(args, chain, args->saves.items[i].name));
    for (int32_t i = 0; i < args->bindings.count && !args->quiet; i++)
        if (!is_read(args, chain, args->bindings.items[i].name))
            cli_say("--input %s has no effect: the chain never reads $%s",
                    args->bindings.items[i].name, args->bindings.items[i].name);
    return CLI_DONE;
}
