#include "options.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { LONGEST_CHAIN_FILE = 16 << 20, MOST_THREADS = 1024 };

typedef struct option option;

/* Stores `value` in `field`, a member of the arguments. */
typedef int option_parser(const option *self, const char *value, void *field);

struct option {
    const char *name;
    char letter;
    unsigned commands;
    const char *value; /* what the help calls it; NULL for a switch */
    option_parser *parse;
    size_t offset;
    const char *help;
    double least, most;
};

static int expected(const option *self, const char *value, const char *what)
{
    return cli_fail(CLI_USAGE, "%s takes %s, not '%s'", self->name, what, value);
}

static int set_switch(const option *self, const char *value, void *field)
{
    *(bool *)field = true;
    return value ? expected(self, value, "no value") : CLI_DONE;
}

static int set_word(const option *self, const char *value, void *field)
{
    *(const char **)field = value;
    return value[0] ? CLI_DONE : expected(self, value, "a name");
}

static int set_output(const option *self, const char *value, void *field)
{
    if (*(const char **)field)
        return cli_fail(CLI_USAGE, "-o is given twice; --save NAME=OUTPUT writes further pictures");
    return set_word(self, value, field);
}

static void append_word(cli_words *words, const char *word)
{
    words->items = cli_grow(words->items, (size_t)words->count, sizeof *words->items);
    words->items[words->count++] = word;
    words->items[words->count] = NULL;
}

static int add_encoder_option(const option *self, const char *value, void *field)
{
    if (value[0] == '=' || !strchr(value, '='))
        return expected(self, value, self->value);
    append_word(field, value);
    return CLI_DONE;
}

static int add_pair(const option *self, const char *value, void *field)
{
    const char *name = value + (value[0] == '$'), *sign = strchr(name, '=');
    if (!sign || sign == name || !sign[1])
        return expected(self, value, self->value);
    cli_pairs *pairs = field;
    pairs->items = cli_grow(pairs->items, (size_t)pairs->count, sizeof *pairs->items);
    pairs->items[pairs->count++] =
        (cli_pair){cli_format("%.*s", (int)(sign - name), name), sign + 1};
    return CLI_DONE;
}

static int set_seed(const option *self, const char *value, void *field)
{
    cli_args *args = field;
    char *end;
    errno = 0;
    args->seed = strtoull(value, &end, 10);
    args->io.seed = &args->seed;
    return isdigit((unsigned char)value[0]) && !*end && !errno
               ? CLI_DONE
               : expected(self, value, "a whole number from 0 to 2^64 - 1");
}

static int read_integer(const option *self, const char *value, int64_t *integer)
{
    char *end;
    double number = strtod(value, &end);
    if (end == value || *end || number != floor(number) || number < self->least ||
        number > self->most)
        return cli_fail(CLI_USAGE, "%s takes a whole number from %.0f to %.0f, not '%s'",
                        self->name, self->least, self->most, value);
    *integer = (int64_t)number;
    return CLI_DONE;
}

static int set_int64(const option *self, const char *value, void *field)
{
    return read_integer(self, value, field);
}

static int set_int32(const option *self, const char *value, void *field)
{
    int64_t integer;
    CLI_TRY(read_integer(self, value, &integer));
    *(int32_t *)field = (int32_t)integer;
    return CLI_DONE;
}

/* Also as a fraction, for rates such as 30000/1001. */
static int set_number(const option *self, const char *value, void *field)
{
    char *end;
    double number = strtod(value, &end);
    if (end != value && *end == '/')
        number /= strtod(end + 1, &end);
    if (end == value || *end || !(number >= self->least && number <= self->most))
        return cli_fail(CLI_USAGE, "%s takes a number from %g to %g, not '%s'", self->name,
                        self->least, self->most, value);
    *(double *)field = number;
    return CLI_DONE;
}

/* Seconds, with minutes and hours before them if they are given. */
static int set_time(const option *self, const char *value, void *field)
{
    double seconds = 0;
    bool valid = true;
    const char *part = value;
    for (int count = 1; valid && part; count++) {
        char *end;
        const double number = strtod(part, &end);
        valid = end > part && end == part + strspn(part, "0123456789.") &&
                (count == 1 || number < 60) &&
                (*end == ':' ? count < 3 && number == floor(number) : !*end);
        seconds = 60 * seconds + number;
        part = *end ? end + 1 : NULL;
    }
    if (!valid || seconds < self->least || seconds > self->most)
        return expected(self, value,
                        self->least > 0 ? "seconds above 0, mm:ss.s or hh:mm:ss.s"
                                        : "seconds, mm:ss.s or hh:mm:ss.s");
    *(double *)field = seconds;
    return CLI_DONE;
}

static int set_deinterlace(const option *self, const char *value, void *field)
{
    pxf_deinterlace *mode = field;
    *mode = *mode ? *mode : PXF_DEINTERLACE_TAGGED;
    return value ? expected(self, value, "no value") : CLI_DONE;
}

/* A number and K, M, G or T, which stand for powers of `base`. */
static bool read_amount(const char *value, double base, uint64_t *amount)
{
    static const char prefixes[] = "KMGT";
    char *end;
    double number = strtod(value, &end);
    const char *prefix = *end ? strchr(prefixes, toupper((unsigned char)*end)) : NULL;
    if (prefix) {
        number *= pow(base, (double)(prefix - prefixes + 1));
        end += end[1] == 'i' ? 2 : 1;
    }
    if ((*end && strcasecmp(end, "B") != 0) || !(number >= 1 && number < 0x1p63))
        return false;
    *amount = (uint64_t)number;
    return true;
}

static int set_bytes(const option *self, const char *value, void *field)
{
    return read_amount(value, 1024, field) ? CLI_DONE
                                           : expected(self, value, "a size such as 512M or 2G");
}

static int set_pixels(const option *self, const char *value, void *field)
{
    return read_amount(value, 1000, field) ? CLI_DONE
                                           : expected(self, value, "a count such as 5000 or 50M");
}

static int set_size(const option *self, const char *value, void *field)
{
    char *end;
    long width = strtol(value, &end, 10), height = 0;
    if (*end == 'x' || *end == 'X')
        height = strtol(end + 1, &end, 10);
    if (*end || width < 1 || height < 1 || width > PXF_MAX_SIDE || height > PXF_MAX_SIDE)
        return cli_fail(CLI_USAGE, "%s takes WIDTHxHEIGHT, each from 1 to %d, not '%s'", self->name,
                        PXF_MAX_SIDE, value);
    pxf_io_options *io = field;
    io->width = (int32_t)width;
    io->height = (int32_t)height;
    return CLI_DONE;
}

/* The position of `value` among the words of the option's "a|b|c", counted from `least`. */
static int set_choice(const option *self, const char *value, void *field)
{
    int32_t index = (int32_t)self->least;
    for (const char *word = self->value; *word; index++) {
        size_t length = strcspn(word, "|");
        if (strlen(value) == length && strncasecmp(word, value, length) == 0) {
            *(int32_t *)field = index;
            return CLI_DONE;
        }
        word += length + (word[length] == '|');
    }
    return expected(self, value, self->value);
}

static int set_subsampling(const option *self, const char *value, void *field)
{
    static const struct {
        const char *plain, *with_colons;
        int16_t code;
    } modes[] = {{"444", "4:4:4", 444}, {"422", "4:2:2", 422}, {"420", "4:2:0", 420}};
    for (size_t i = 0; i < CLI_COUNT(modes); i++)
        if (strcmp(value, modes[i].plain) == 0 || strcmp(value, modes[i].with_colons) == 0) {
            *(int16_t *)field = modes[i].code;
            return CLI_DONE;
        }
    return expected(self, value, self->value);
}

static int set_layout(const option *self, const char *value, void *field)
{
    char names[256] = "";
    /* Bands would need a count, and no file holds them. */
    for (int32_t layout = 0; layout < PXF_BANDS; layout++) {
        const char *name = pxf_layout_name((pxf_layout)layout);
        if (strcasecmp(name, value) == 0) {
            *(int32_t *)field = layout;
            return CLI_DONE;
        }
        size_t length = strlen(names);
        snprintf(names + length, sizeof names - length, "%s%s", layout ? "|" : "", name);
    }
    return expected(self, value, names);
}

static int read_chain_file(const char *path, char **text)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return cli_fail(CLI_FAILED, "%s: cannot open the chain file: %s", path, strerror(errno));
    *text = cli_resize(NULL, LONGEST_CHAIN_FILE + 1, 1);
    size_t length = fread(*text, 1, LONGEST_CHAIN_FILE, file);
    int cause = ferror(file) ? errno : 0;
    fclose(file);
    *text = cli_resize(*text, length + 1, 1);
    (*text)[length] = '\0';
    if (cause)
        return cli_fail(CLI_FAILED, "%s: cannot read the chain file: %s", path, strerror(cause));
    if (strncmp(*text, "\xff\xfe", 2) == 0 || strncmp(*text, "\xfe\xff", 2) == 0)
        return cli_fail(CLI_USAGE, "%s: the chain is in UTF-16; save it as UTF-8", path);
    if (length == LONGEST_CHAIN_FILE || strlen(*text) != length)
        return cli_fail(CLI_USAGE, "%s: a chain file is text of less than %d MiB", path,
                        LONGEST_CHAIN_FILE >> 20);
    if (strncmp(*text, "\xef\xbb\xbf", 3) == 0)
        memmove(*text, *text + 3, length - 2);
    return CLI_DONE;
}

static int add_piece(const option *self, const char *value, void *field)
{
    (void)self;
    cli_args *args = field;
    args->pieces = cli_grow(args->pieces, (size_t)args->piece_count, sizeof *args->pieces);
    cli_piece *piece = &args->pieces[args->piece_count++];
    if (value[0] != '@') {
        *piece = (cli_piece){.text = cli_format("%s", value)};
        return CLI_DONE;
    }
    *piece = (cli_piece){.file = cli_format("%s", value + 1)};
    return read_chain_file(piece->file, &piece->text);
}

enum {
    SAMPLING = CLI_PLAN | CLI_BENCH,
    FILTERING = CLI_RUN | SAMPLING,
    READING = FILTERING | CLI_COMPARE | CLI_INFO,
    REPORTING = SAMPLING | CLI_COMPARE | CLI_INFO | CLI_DEVICES | CLI_FILTERS,
    ALL = CLI_RUN | REPORTING,
};

#define AT(member) offsetof(cli_args, member)

_Static_assert(sizeof(pxf_depth) == sizeof(int32_t) && sizeof(pxf_transfer) == sizeof(int32_t) &&
                   sizeof(pxf_deinterlace) == sizeof(int32_t),
               "set_choice stores 32 bits");

static const option options[] = {
    {"--filter", 'f', FILTERING | CLI_VIEW, "CHAIN", add_piece, 0,
     "the chain, or @FILE that holds it; repeats append", 0, 0},
    {"--output", 'o', CLI_RUN, "OUTPUT", set_output, AT(output),
     "a file, a pattern with {name}, a folder, or -", 0, 0},
    {"--save", 0, CLI_RUN, "NAME=OUTPUT", add_pair, AT(saves),
     "also write the picture $NAME, or a kernel's buffer", 0, 0},
    {"--set", 0, FILTERING | CLI_VIEW, "NAME=VALUE", add_pair, AT(values),
     "set a variable, or FILTER.PARAMETER; may repeat", 0, 0},
    {"--seed", 0, FILTERING | CLI_VIEW, "N", set_seed, 0,
     "make random and chance draw alike in every run", 0, 0},
    {"--device", 0, FILTERING | CLI_VIEW | CLI_INFO, "DEVICE", set_word, AT(device),
     "auto, cpu, cuda[:N], opencl[:N] or opengl[:N]", 0, 0},
    {"--size", 0, FILTERING | CLI_VIEW, "WxH", set_size, AT(io),
     "the size to start from with no input; a camera's mode", 0, 0},
    {"--input", 0, FILTERING | CLI_VIEW, "NAME=FILE", add_pair, AT(bindings),
     "bind the image or video that the chain calls $NAME", 0, 0},
    {"--depth", 0, FILTERING, "8|16|float", set_choice, AT(io.depth),
     "the output's sample type (default: the input's)", PXF_DEPTH_8, 0},
    {"--quality", 0, CLI_RUN, "N", set_int32, AT(io.quality),
     "lossy quality from 1 to 100 (default: 90 for images)", 1, 100},
    {"--lossless", 0, CLI_RUN, NULL, set_switch, AT(io.lossless),
     "keep every sample, in a format that may be lossy", 0, 0},
    {"--progressive", 0, CLI_RUN, NULL, set_switch, AT(io.progressive),
     "write a file that shows a coarse picture first", 0, 0},
    {"--subsampling", 0, CLI_RUN, "444|422|420", set_subsampling, AT(io.subsampling),
     "how much chroma to keep (default: by the quality)", 0, 0},
    {"--format", 0, CLI_RUN, "NAME", set_word, AT(io.format),
     "the output's format (default: by its extension)", 0, 0},
    {"--strip", 0, CLI_RUN, NULL, set_switch, AT(io.strip),
     "drop metadata; colours with a profile become sRGB", 0, 0},
    {"--strip-gps", 0, CLI_RUN, NULL, set_switch, AT(io.strip_gps),
     "drop the place, and keep the other metadata", 0, 0},
    {"--srgb", 0, CLI_RUN, NULL, set_switch, AT(io.srgb),
     "convert the colours to sRGB, and keep the metadata", 0, 0},
    {"--transfer", 0, CLI_RUN, "auto|keep", set_choice, AT(io.transfer),
     "keep: no curve for linear files, and no tone mapping", PXF_TRANSFER_AUTO, 0},
    {"--page", 0, READING, "N", set_int32, AT(io.page), "the page or frame to read, from 1", 1,
     INT32_MAX},
    {"--in-place", 0, CLI_RUN, NULL, set_switch, AT(io.in_place),
     "let an output replace its own input", 0, 0},
    {"--discard", 0, CLI_RUN, NULL, set_switch, AT(io.discard),
     "let --in-place lose frames, bands or embedded pictures", 0, 0},
    {"--skip-existing", 0, CLI_RUN, NULL, set_switch, AT(skip_existing),
     "leave out the outputs that exist", 0, 0},
    {"--frames", 0, CLI_RUN, "N", set_int64, AT(io.frames), "stop after N frames", 1, 1e15},
    {"--fps", 0, CLI_RUN, "RATE", set_number, AT(io.fps),
     "frames a second; a video drops or repeats its own", 0.001, 100000},
    {"--start", 0, CLI_RUN, "TIME", set_time, AT(io.start), "begin at so many seconds, or mm:ss.s",
     0, 1e9},
    {"--duration", 0, CLI_RUN, "TIME", set_time, AT(io.duration), "stop after so long", 1e-6, 1e9},
    {"--deinterlace", 0, CLI_RUN, NULL, set_deinterlace, AT(io.deinterlace),
     "make interlaced frames progressive", 0, 0},
    {"--field-order", 0, CLI_RUN, "top|bottom", set_choice, AT(io.deinterlace),
     "deinterlace all frames, whatever their tags say", PXF_DEINTERLACE_TOP, 0},
    {"--codec", 0, CLI_RUN, "NAME", set_word, AT(io.codec), "video: the codec or encoder", 0, 0},
    {"--encoder-option", 0, CLI_RUN, "KEY=VALUE", add_encoder_option, AT(encoder_options),
     "video: an option for the encoder; may repeat", 0, 0},
    {"--type", 0, SAMPLING, "u8|u16|f32|u10", set_choice, AT(type),
     "with no input: the sample type to start from", PXF_U8, 0},
    {"--layout", 0, SAMPLING, "LAYOUT", set_layout, AT(layout),
     "with no input: rgb, bgra, gray, nv12, yuv420p...", 0, 0},
    {"--source", 0, CLI_PLAN, NULL, set_switch, AT(source), "also print the generated code", 0, 0},
    {"--dot", 0, CLI_PLAN, NULL, set_switch, AT(dot), "draw the chain and its passes, for Graphviz",
     0, 0},
    {"--repeat", 0, CLI_BENCH, "N", set_int32, AT(repeat),
     "timings to take each median of (default: by time)", 1, 100000},
    {"--tolerance", 0, CLI_COMPARE, "CODES", set_number, AT(tolerance),
     "the difference allowed, in 8-bit codes (default: 0)", 0, 1e30},
    {"--threads", 0, READING, "N", set_int32, AT(io.threads),
     "threads to use (default: one for each core)", 0, MOST_THREADS},
    {"--max-memory", 0, READING, "SIZE", set_bytes, AT(io.max_memory),
     "the most memory for pixels, such as 512M", 0, 0},
    {"--max-pixels", 0, READING, "N", set_pixels, AT(io.max_pixels),
     "refuse images with more pixels, such as 50M", 0, 0},
    {"--timeout", 0, FILTERING | CLI_INFO, "SECONDS", set_number, AT(timeout),
     "fail if the command takes longer", 0, 1e8},
    {"--progress", 0, CLI_RUN, NULL, set_switch, AT(progress),
     "print progress as lines, for another program", 0, 0},
    {"--json", 0, REPORTING, NULL, set_switch, AT(json), "print JSON", 0, 0},
    {"--quiet", 'q', ALL, NULL, set_switch, AT(quiet), "print no notices, progress or summary", 0,
     0},
    {"--verbose", 'v', ALL, NULL, set_switch, AT(verbose),
     "name the device, each compilation and each time", 0, 0},
    {"--help", 'h', ALL | CLI_VIEW, NULL, set_switch, AT(help), "print this help", 0, 0},
};

/* Sets `value` to what is joined to the option, as in --depth=8 or -fgray, or else to NULL. */
static const option *find_option(const char *word, const char **value)
{
    for (const option *each = options; each < options + CLI_COUNT(options); each++) {
        size_t length = strlen(each->name);
        if (strncmp(word, each->name, length) == 0 && (!word[length] || word[length] == '=')) {
            *value = word[length] ? word + length + 1 : NULL;
            return each;
        }
        /* A file called "-one.png" is not -o with a value. */
        if (each->letter == word[1] && (!word[2] || (each->value && access(word, F_OK) != 0))) {
            *value = word[2] ? word + 2 : NULL;
            return each;
        }
    }
    return NULL;
}

static int unknown_option(const cli_command *command, const char *word)
{
    cli_nearest nearest = {.word = word};
    for (size_t i = 0; i < CLI_COUNT(options); i++)
        if (options[i].commands & command->bit)
            cli_nearest_offer(&nearest, options[i].name);
    return cli_unknown("option", &nearest, "--help lists the options");
}

static int parse_words(const cli_command *command, char **argv, cli_args *args)
{
    for (bool only_operands = false; *argv; argv++) {
        const char *word = *argv, *value = NULL;
        bool dashed = !only_operands && word[0] == '-' && word[1];
        const option *found = dashed ? find_option(word, &value) : NULL;
        if (dashed && strcmp(word, "--") == 0) {
            only_operands = true;
        } else if (!found) {
            if (dashed && access(word, F_OK) != 0)
                return unknown_option(command, word);
            append_word(&args->operands, word);
        } else if (!(found->commands & command->bit)) {
            return cli_fail(CLI_USAGE, "'%s' does not take %s", command->name, found->name);
        } else {
            if (found->value && !value && !(value = *++argv))
                return cli_fail(CLI_USAGE, "%s needs a value: %s", word, found->value);
            CLI_TRY(found->parse(found, value, (char *)args + found->offset));
        }
    }
    return CLI_DONE;
}

static void name_options(const cli_command *command, cli_args *args)
{
    static const pxf_option_name flags[] = {{"chain", "-f"},
                                            {"width", "--size"},
                                            {"depth", "--depth"},
                                            {"format", "--format"},
                                            {"page", "--page"},
                                            {"in_place", "--in-place"},
                                            {"discard", "--discard"},
                                            {"strip", "--strip"},
                                            {"strip_gps", "--strip-gps"},
                                            {"srgb", "--srgb"},
                                            {"quality", "--quality"},
                                            {"lossless", "--lossless"},
                                            {"progressive", "--progressive"},
                                            {"subsampling", "--subsampling"},
                                            {"frames", "--frames"},
                                            {"fps", "--fps"},
                                            {"transfer", "--transfer"},
                                            {"deinterlace", "--deinterlace"},
                                            {"field_order", "--field-order"},
                                            {"codec", "--codec"},
                                            {"encoder_options", "--encoder-option"},
                                            {"max_memory", "--max-memory"},
                                            {"max_pixels", "--max-pixels"}};
    _Static_assert(CLI_COUNT(flags) < CLI_COUNT(args->option_names), "room for the list's end");
    for (size_t i = 0, count = 0; i < CLI_COUNT(flags); i++) {
        const char *value;
        const option *found = find_option(flags[i].spelling, &value);
        if (found && found->commands & command->bit)
            args->option_names[count++] = flags[i];
    }
    args->io.option_names = args->option_names;
}

int cli_args_parse(const cli_command *command, char **argv, cli_args *args)
{
    *args = (cli_args){.io.size = sizeof args->io, .type = -1, .layout = -1};
    args->io.log = cli_log(args);
    name_options(command, args);
    CLI_TRY(parse_words(command, argv, args));
    args->io.encoder_options = args->encoder_options.items;
    if (args->help)
        return CLI_DONE;
    if (args->operands.count < command->least_operands)
        return cli_fail(CLI_USAGE, "a file is missing: pixfuse %s %s", command->name,
                        command->usage);
    if (args->operands.count > command->most_operands)
        return cli_fail(CLI_USAGE, "'%s' is one argument too many: pixfuse %s %s",
                        args->operands.items[command->most_operands], command->name,
                        command->usage);
    return CLI_DONE;
}

static void free_pairs(const cli_pairs *pairs)
{
    for (int32_t i = 0; i < pairs->count; i++)
        free(pairs->items[i].name);
    free(pairs->items);
}

void cli_args_free(cli_args *args)
{
    for (int32_t i = 0; i < args->piece_count; i++) {
        free(args->pieces[i].text);
        free(args->pieces[i].file);
    }
    free(args->pieces);
    free(args->operands.items);
    free_pairs(&args->bindings);
    free_pairs(&args->saves);
    free_pairs(&args->values);
    free(args->encoder_options.items);
}

void cli_options_print(const cli_command *command)
{
    for (const option *each = options; each < options + CLI_COUNT(options); each++) {
        if (!(each->commands & command->bit))
            continue;
        char letter[] = {'-', each->letter, ',', ' ', '\0'}, label[64];
        snprintf(label, sizeof label, "%s%s %s", each->letter ? letter : "", each->name,
                 each->value ? each->value : "");
        printf("  %-26s %s\n", label, each->help);
    }
}
