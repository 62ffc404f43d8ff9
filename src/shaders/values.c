/* The numbers that a host gives a shader. */
#include "base/draws.h"
#include "shaders/runner.h"

const char *pxf_value_origin_name(pxf_value_origin origin)
{
    static const char *const names[] = {[PXF_FROM_DEFAULT] = NULL,
                                        [PXF_FROM_TIME] = "time",
                                        [PXF_FROM_FRAME] = "frame",
                                        [PXF_FROM_INTERVAL] = "time between frames",
                                        [PXF_FROM_RATE] = "frame rate",
                                        [PXF_FROM_DATE] = "date",
                                        [PXF_FROM_MOUSE] = "mouse",
                                        [PXF_FROM_RANDOM] = "random number",
                                        [PXF_FROM_PROGRESS] = "time",
                                        [PXF_FROM_TARGET_SIZE] = "size",
                                        [PXF_FROM_RATIO] = "aspect ratio",
                                        [PXF_FROM_FRAME_SIZE] = "size",
                                        [PXF_FROM_TEXTURE_SIZE] = "picture's size"};
    return names[origin];
}

/* A shader with buffers fills them in frame 0, so it counts from when they were last empty. */
static double frame_number(const pxf_shader *shader, const pxf_shader_launch *launch)
{
    return (double)(pxf_shader_remembers(shader) ? pxf_history_frames(launch->history)
                                                 : launch->clock.frame);
}

static void fill_size(const int32_t size[2], double filled[4])
{
    filled[0] = size[0];
    filled[1] = size[1];
    filled[2] = 1;
}

void pxf_shader_value_fill(const pxf_shader *shader, const pxf_shader_launch *launch,
                           const pxf_pass_run *run, int32_t value, double *numbers)
{
    const pxf_shader_schedule *schedule = launch->schedule;
    const pxf_shader_value *described = &shader->values[value];
    const int32_t *target = schedule->surfaces[run->target].size;
    const pxf_clock *clock = &launch->clock;
    const double rate = clock->frame > 0 && clock->time > 0 ? (double)clock->frame / clock->time
                                                            : shader->resolver->frame_rate;
    for (int32_t i = 0; i < PXF_MAX(described->length, 4); i++)
        numbers[i] = pxf_shader_number(shader, schedule->frame.values, value, i);
    switch (schedule->frame.values[value].numbers ? PXF_FROM_DEFAULT : described->origin) {
    case PXF_FROM_TIME:
    case PXF_FROM_PROGRESS:
        numbers[0] = clock->time;
        break;
    case PXF_FROM_FRAME:
        numbers[0] = frame_number(shader, launch);
        break;
    case PXF_FROM_INTERVAL:
        numbers[0] = rate > 0 && (numbers[0] > 0 || clock->frame > 0) ? 1 / rate : numbers[0];
        break;
    case PXF_FROM_RATE:
        numbers[0] = rate > 0 ? rate : numbers[0];
        break;
    case PXF_FROM_DATE:
        numbers[3] += clock->time;
        break;
    case PXF_FROM_RANDOM:
        numbers[0] = pxf_draw(0, (uint64_t)clock->frame, (uint64_t)run->pass);
        break;
    case PXF_FROM_TARGET_SIZE:
        fill_size(target, numbers);
        break;
    case PXF_FROM_RATIO:
        numbers[0] = (double)target[0] / target[1];
        break;
    case PXF_FROM_FRAME_SIZE:
        fill_size(schedule->frame.size, numbers);
        break;
    case PXF_FROM_TEXTURE_SIZE:
        fill_size(schedule->frame.pictures[described->texture], numbers);
        break;
    case PXF_FROM_MOUSE:
    case PXF_FROM_DEFAULT:
        break;
    }
}
