#include "cli.h"
#include "json.h"

#include <stdio.h>

typedef struct inventory {
    pxf_device_info *devices;
    pxf_camera_info *cameras;
    int32_t device_count, camera_count;
} inventory;

static double mode_rate(const pxf_camera_mode *mode)
{
    return mode->rate.denominator ? (double)mode->rate.numerator / mode->rate.denominator : 0;
}

static void print_text(const inventory *found)
{
    for (int32_t i = 0; i < found->device_count; i++) {
        const pxf_device_info *device = &found->devices[i];
        printf("%-12s %s\n%-12s %s", device->id, device->name, "", device->driver);
        if (device->units)
            printf(", %d %s", device->units, device->api == PXF_API_CPU ? "threads" : "units");
        if (device->memory_bytes)
            printf(", %.1f GiB", (double)device->memory_bytes / 0x1p30);
        puts(device->software ? ", software" : "");
    }
    for (int32_t i = 0; i < found->camera_count; i++) {
        const pxf_camera_info *camera = &found->cameras[i];
        printf("%-12s %s\n", camera->id, camera->name);
        if (camera->problem[0])
            printf("%-12s %s\n", "", camera->problem);
        for (int32_t m = 0; m < camera->mode_count; m++) {
            const pxf_camera_mode *mode = &camera->modes[m];
            printf("%-12s %dx%d %s, %.4g frames/s\n", "", mode->width, mode->height, mode->format,
                   mode_rate(mode));
        }
    }
}

static void print_device_json(cli_json *json, const pxf_device_info *device)
{
    static const char *const apis[] = {"auto", "cpu", "opencl", "opengl", "cuda"};
    cli_json_open(json, NULL, '{');
    cli_json_string(json, "id", device->id);
    cli_json_string(json, "api", apis[device->api]);
    cli_json_string(json, "name", device->name);
    cli_json_string(json, "driver", device->driver);
    cli_json_bool(json, "software", device->software);
    cli_json_number(json, "units", device->units);
    cli_json_number(json, "memory_bytes", (double)device->memory_bytes);
    cli_json_close(json, '}');
}

static void print_camera_json(cli_json *json, const pxf_camera_info *camera)
{
    cli_json_open(json, NULL, '{');
    cli_json_string(json, "id", camera->id);
    cli_json_string(json, "name", camera->name);
    cli_json_string(json, "problem", camera->problem[0] ? camera->problem : NULL);
    cli_json_open(json, "modes", '[');
    for (int32_t i = 0; i < camera->mode_count; i++) {
        const pxf_camera_mode *mode = &camera->modes[i];
        cli_json_open(json, NULL, '{');
        cli_json_number(json, "width", mode->width);
        cli_json_number(json, "height", mode->height);
        cli_json_string(json, "format", mode->format);
        cli_json_number(json, "fps", mode_rate(mode));
        cli_json_close(json, '}');
    }
    cli_json_close(json, ']');
    cli_json_close(json, '}');
}

static void print_json(const inventory *found)
{
    cli_json json = {0};
    cli_json_open(&json, NULL, '{');
    cli_json_open(&json, "devices", '[');
    for (int32_t i = 0; i < found->device_count; i++)
        print_device_json(&json, &found->devices[i]);
    cli_json_close(&json, ']');
    cli_json_open(&json, "cameras", '[');
    for (int32_t i = 0; i < found->camera_count; i++)
        print_camera_json(&json, &found->cameras[i]);
    cli_json_close(&json, ']');
    cli_json_close(&json, '}');
}

int cli_devices(const cli_args *args)
{
    inventory found = {0};
    pxf_error error;
    int status = CLI_DONE;
    if (pxf_device_list(&found.devices, &found.device_count, &error) != PXF_OK ||
        pxf_camera_list(&found.cameras, &found.camera_count, &error) != PXF_OK)
        status = cli_error(&error);
    else
        (args->json ? print_json : print_text)(&found);
    pxf_free(found.devices);
    pxf_free(found.cameras);
    return status;
}
