#include "cli.h"
#include "dot.h"
#include "json.h"

#include <stdio.h>
#include <string.h>

static void print_indented(const char *lines)
{
    while (*lines) {
        size_t length = strcspn(lines, "\n");
        printf("    %.*s\n", (int)length, lines);
        lines += length + (lines[length] == '\n');
    }
}

static void print_text(const cli_args *args, pxf_chain *chain, const pxf_image shapes[2])
{
    int32_t count = 0;
    while (pxf_chain_pass(chain, count))
        count++;
    for (int i = 0; i < 2; i++)
        printf("%dx%d %s %s%s", shapes[i].width, shapes[i].height,
               pxf_layout_name(shapes[i].layout), pxf_type_name(shapes[i].type), i ? "" : " -> ");
    printf(" in %d pass%s\n", count, count == 1 ? "" : "es");
    for (int32_t i = 0; i < count; i++) {
        const pxf_pass_info *pass = pxf_chain_pass(chain, i);
        printf("\npass %d: %s\n  on %s (%s), %dx%d, reads %.3g MB, writes %.3g MB\n", i + 1,
               pass->steps[0] ? pass->steps : "(convert)", pass->device->id, pass->device->name,
               pass->width, pass->height, (double)pass->bytes_read / 1e6,
               (double)pass->bytes_written / 1e6);
        print_indented(pass->stages);
        if (i + 1 < count && pass->reason && pass->reason[0])
            printf("  ends because %s\n", pass->reason);
        if (args->source && pass->source)
            printf("\n%s\n", pass->source);
    }
}

static void print_json_numbers(cli_json *json, const char *key, const int32_t *indices,
                               int32_t count)
{
    cli_json_open(json, key, '[');
    for (int32_t i = 0; i < count; i++)
        cli_json_number(json, NULL, indices[i]);
    cli_json_close(json, ']');
}

static void print_json(const cli_args *args, pxf_chain *chain, const pxf_image shapes[2])
{
    cli_json json = {0};
    cli_json_open(&json, NULL, '{');
    for (int i = 0; i < 2; i++) {
        cli_json_open(&json, i ? "output" : "input", '{');
        cli_json_shape(&json, &shapes[i]);
        cli_json_close(&json, '}');
    }
    cli_json_open(&json, "passes", '[');
    const pxf_pass_info *pass;
    for (int32_t i = 0; (pass = pxf_chain_pass(chain, i)); i++) {
        cli_json_open(&json, NULL, '{');
        cli_json_string(&json, "device", pass->device->id);
        cli_json_string(&json, "steps", pass->steps);
        print_json_numbers(&json, "step_indices", pass->step_indices, pass->step_count);
        cli_json_string(&json, "stages", pass->stages);
        print_json_numbers(&json, "passes_read", pass->passes_read, pass->passes_read_count);
        cli_json_string(&json, "reason", pass->reason);
        cli_json_number(&json, "width", pass->width);
        cli_json_number(&json, "height", pass->height);
        cli_json_number(&json, "bytes_read", (double)pass->bytes_read);
        cli_json_number(&json, "bytes_written", (double)pass->bytes_written);
        if (args->source)
            cli_json_string(&json, "source", pass->source);
        cli_json_close(&json, '}');
    }
    cli_json_close(&json, ']');
    cli_json_close(&json, '}');
}

static int plan(const cli_args *args, cli_engine *engine)
{
    pxf_image shapes[2];
    pxf_error error;
    CLI_TRY(cli_sample_input(args, false, &shapes[0]));
    CLI_TRY(cli_sample_output(args, engine->chain, &shapes[0], &shapes[1]));
    const pxf_run_options options = cli_run_options(args);
    if (pxf_chain_plan_with(engine->chain, &shapes[0], &shapes[1], &options, &error) != PXF_OK)
        return cli_error(&error);
    if (args->dot)
        return cli_print_dot(engine->chain, shapes) ? CLI_DONE
                                                    : cli_fail(CLI_FAILED, "out of memory");
    (args->json ? print_json : print_text)(args, engine->chain, shapes);
    return CLI_DONE;
}

int cli_plan(const cli_args *args)
{
    if (args->dot && (args->json || args->source))
        return cli_fail(CLI_USAGE, "--dot prints only the drawing, so cannot go with %s",
                        args->json ? "--json" : "--source");
    return cli_with_engine(args, plan);
}
