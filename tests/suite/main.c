#include "suite/suite.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2, EXIT_SKIPPED = 77, MAX_SOURCES = 256, MAX_SKIPS = 16 };

static const char usage[] =
    "usage: test_suite [OPTION...] [TEXT...]\n"
    "Runs the cases whose names hold any TEXT on $PIXFUSE_TEST_DEVICE (default: cpu).\n"
    "  --list       print the names instead\n"
    "  --skip TEXT  leave out the cases whose names hold it; may be repeated\n"
    "  --core       run only the cases and formats that a software GPU does\n"
    "  --all        on a software GPU, run every case and format, as other devices do\n"
    "  --pointers   on CUDA, run the trials in memory that the library has only adopted\n"
    "  --blind      judge no trial's pixels, for a driver that compiles and runs nothing\n"
    "  --chains N   how many random chains\n"
    "  --seed N     other chains and other pixels (default: 1)\n"
    "  --shard I/N  the Ith of N equal shares, from 1\n";

typedef struct suite_case {
    char *name;
    void (*run)(const void *data);
    const void *data;
} suite_case;

suite_settings suite = {.seed = 1, .chains = -1};

static void (*sources[MAX_SOURCES])(void);
static int source_count;
static struct CMUnitTest *tests;
static size_t test_count;
static struct {
    char **texts; /* ends with NULL */
    long shard, shards, matched;
    const char *skips[MAX_SKIPS];
    int skip_count;
    bool list, core;
} selection = {.shard = 1, .shards = 1};

void suite_enlist(void (*add_cases)(void))
{
    if (source_count == MAX_SOURCES)
        abort();
    sources[source_count++] = add_cases;
}

static void run_case(void **state)
{
    const suite_case *chosen = *state;
    chosen->run(chosen->data);
}

static bool is_selected(const char *name)
{
    bool matches = !selection.texts[0];
    for (char **text = selection.texts; *text; text++)
        matches = matches || strstr(name, *text);
    for (int i = 0; i < selection.skip_count; i++)
        matches = matches && !strstr(name, selection.skips[i]);
    return matches && selection.matched++ % selection.shards == selection.shard - 1;
}

void suite_add_from(const char *file, const char *name, suite_tier tier,
                    void (*run)(const void *data), const void *data)
{
    const char *stem = basename(file);
    suite_case added = {test_format("%.*s/%.120s", (int)strcspn(stem, "."), stem, name), run, data};
    if ((tier == EXTRA && !suite.thorough) || !is_selected(added.name))
        return;
    struct CMUnitTest *grown = realloc(tests, (test_count + 1) * sizeof *tests);
    if (!grown)
        abort();
    tests = grown;
    tests[test_count++] =
        (struct CMUnitTest){.name = added.name,
                            .test_func = run_case,
                            .initial_state = memcpy(test_keep(sizeof added), &added, sizeof added)};
}

static bool read_options(int argc, char **argv)
{
    static const struct option options[] = {
        {"list", no_argument, NULL, 'l'},
        {"all", no_argument, NULL, 'a'},
        {"chains", required_argument, NULL, 'c'},
        {"seed", required_argument, NULL, 's'},
        {"shard", required_argument, NULL, 'p'},
        {"skip", required_argument, NULL, 'k'},
        {"core", no_argument, NULL, 'o'},
        {"pointers", no_argument, NULL, 'i'},
        {"blind", no_argument, NULL, 'b'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        char *rest = "";
        if (option == 'l')
            selection.list = true;
        else if (option == 'k' && selection.skip_count < MAX_SKIPS)
            selection.skips[selection.skip_count++] = optarg;
        else if (option == 'o')
            selection.core = true;
        else if (option == 'i')
            suite.pointers = true;
        else if (option == 'b')
            suite.blind = true;
        else if (option == 'a')
            suite.thorough = true;
        else if (option == 'c')
            suite.chains = (int32_t)strtol(optarg, &rest, 10);
        else if (option == 's')
            suite.seed = strtoull(optarg, &rest, 10);
        else if (option == 'p' && (selection.shard = strtol(optarg, &rest, 10)) && *rest == '/')
            selection.shards = strtol(rest + 1, &rest, 10);
        else
            return false;
        if (*rest)
            return false;
    }
    selection.texts = argv + optind;
    return selection.shard >= 1 && selection.shard <= selection.shards;
}

/* 0, or the status to exit with. */
static int open_device(void)
{
    pxf_status status = pxf_device_open(test_device_name(), NULL, &suite.device, &test_error);
    if (status != PXF_OK) {
        fprintf(stderr, "%s\n", test_error.message);
        bool missing = status == PXF_ERROR_DEVICE || status == PXF_ERROR_UNSUPPORTED;
        return missing && !test_setting("CI", NULL) ? EXIT_SKIPPED : EXIT_FAILURE;
    }
    const pxf_device_info *info = pxf_device_describe(suite.device);
    fprintf(stderr, "%s: %s, %s\n", info->id, info->name, info->driver);
    suite.on_cpu = info->api == PXF_API_CPU;
    suite.thorough = suite.thorough || !(info->software || selection.core);
    if (suite.chains < 0)
        suite.chains = suite.thorough ? 400 : 12;
    if (suite.on_cpu && strcmp(info->driver, test_setting("PIXFUSE_CPU", info->driver)) != 0) {
        fprintf(stderr, "this processor lacks the instructions that PIXFUSE_CPU names\n");
        return EXIT_SKIPPED;
    }
    return 0;
}

static int run_selected(void)
{
    for (int i = 0; i < source_count; i++)
        sources[i]();
    if (!selection.matched) {
        fprintf(stderr, "no case has such a name\n");
        return EXIT_USAGE;
    }
    for (size_t i = 0; i < test_count && selection.list; i++)
        puts(tests[i].name);
    return !selection.list && test_count &&
           _cmocka_run_group_tests("suite", tests, test_count, NULL, NULL);
}

int main(int argc, char **argv)
{
    if (!read_options(argc, argv)) {
        fputs(usage, stderr);
        return EXIT_USAGE;
    }
    int status = open_device();
    if (status == 0)
        status = run_selected();
    pxf_device_close(suite.device);
    free(tests);
    return status;
}
