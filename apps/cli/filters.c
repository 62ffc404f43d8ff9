#include "cli.h"
#include "params.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LINE_WIDTH = 80 };

static void print_wrapped(int indent, const char *text)
{
    while (*text) {
        size_t room = (size_t)(LINE_WIDTH - indent), length = strcspn(text, "\n");
        if (length > room) {
            const char *space = memrchr(text, ' ', room + 1);
            length = space ? (size_t)(space - text) : strcspn(text, " \n");
        }
        printf("%*s%.*s\n", indent, "", (int)length, text);
        text += length + (text[length] != '\0');
    }
}

static void print_signature(const pxf_filter_info *filter)
{
    fputs(filter->name, stdout);
    int32_t count = 0;
    for (const pxf_param_info *param; (param = pxf_filter_param(filter, count)); count++) {
        printf("%s%s", count ? ", " : "(", param->name);
        if (param->default_text)
            printf("=%s", param->default_text);
    }
    puts(count ? ")" : "");
}

static void print_param(const pxf_param_info *param)
{
    printf("  %s: %s", param->name, cli_param_kind(param));
    if (cli_param_is_numeric(param) && isfinite(param->min))
        printf(" %s %.10g", param->above_min ? "above" : "from", param->min);
    if (cli_param_is_numeric(param) && isfinite(param->max))
        printf(" up to %.10g", param->max);
    for (int32_t i = 0; param->choices && param->choices[i]; i++)
        printf("%s%s",
               i                                                              ? ", "
               : cli_param_is_numeric(param) || param->kind == PXF_PARAM_LIST ? ", or "
                                                                              : " of ",
               param->choices[i]);
    printf("%s%s\n", param->required ? "; required" : "", param->live ? "; live" : "");
    print_wrapped(6, param->help);
}

static void print_filter(const pxf_filter_info *filter)
{
    print_signature(filter);
    putchar('\n');
    print_wrapped(2, filter->summary);
    print_wrapped(2, filter->help);
    const pxf_param_info *param;
    for (int32_t i = 0; (param = pxf_filter_param(filter, i)); i++) {
        if (i == 0)
            putchar('\n');
        print_param(param);
    }
    printf("\n  Example: %s\n", filter->example);
}

static bool starts_group(int32_t index)
{
    for (int32_t i = 0; i < index; i++)
        if (strcmp(pxf_filter_at(i)->group, pxf_filter_at(index)->group) == 0)
            return false;
    return true;
}

static void print_list(void)
{
    const pxf_filter_info *first, *filter;
    for (int32_t start = 0; (first = pxf_filter_at(start)); start++) {
        if (!starts_group(start))
            continue;
        printf("%s:\n", first->group);
        for (int32_t i = start; (filter = pxf_filter_at(i)); i++)
            if (strcmp(filter->group, first->group) == 0)
                printf("  %-18s %s\n", filter->name, filter->summary);
    }
    puts("\n'pixfuse filters NAME' describes one.");
}

static void print_filter_json(cli_json *json, const pxf_filter_info *filter)
{
    cli_json_open(json, NULL, '{');
    cli_json_string(json, "name", filter->name);
    cli_json_string(json, "group", filter->group);
    cli_json_string(json, "summary", filter->summary);
    cli_json_string(json, "help", filter->help);
    cli_json_string(json, "example", filter->example);
    cli_json_open(json, "parameters", '[');
    const pxf_param_info *param;
    for (int32_t i = 0; (param = pxf_filter_param(filter, i)); i++)
        cli_json_param(json, param);
    cli_json_close(json, ']');
    cli_json_close(json, '}');
}

/* A chain of that one word has the library's advice, which knows other tools' names too. */
static int refuse(const char *name)
{
    pxf_chain *chain = NULL;
    pxf_error error;
    const bool failed =
        !strchr(name, '(') && pxf_chain_create(NULL, name, NULL, &chain, &error) != PXF_OK;
    pxf_chain_destroy(chain);
    const char *advice = failed ? strstr(error.message, "unknown filter") : NULL;
    return advice ? cli_fail(CLI_USAGE, "%.*s", (int)strcspn(advice, "\n"), advice)
                  : cli_unknown("filter", &(cli_nearest){.word = name},
                                "'pixfuse filters' lists them");
}

static int describe(const cli_args *args, const char *name)
{
    const pxf_filter_info *filter = pxf_filter_find(name);
    if (!filter)
        return refuse(name);
    if (args->json)
        print_filter_json(&(cli_json){0}, filter);
    else
        print_filter(filter);
    return CLI_DONE;
}

int cli_filters(const cli_args *args)
{
    if (args->operands.count > 0)
        return describe(args, args->operands.items[0]);
    if (!args->json) {
        print_list();
        return CLI_DONE;
    }
    cli_json json = {0};
    cli_json_open(&json, NULL, '[');
    for (int32_t i = 0; pxf_filter_at(i); i++)
        print_filter_json(&json, pxf_filter_at(i));
    cli_json_close(&json, ']');
    return CLI_DONE;
}
