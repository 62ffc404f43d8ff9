/* Compiles a shader's passes for one GPU, and runs them. */
#ifndef PXF_SHADERS_RUNNER_H
#define PXF_SHADERS_RUNNER_H

#include "gpu/history.h"
#include "shaders/schedule.h"

typedef struct pxf_shader_runner pxf_shader_runner;

/* One frame of a schedule. */
typedef struct pxf_shader_launch {
    const pxf_shader_schedule *schedule;
    bool draws;                  /* even the passes that could run as compute shaders */
    pxf_memory *const *pictures; /* for each texture; RGBA */
    pxf_memory *result;
    pxf_clock clock;
    pxf_history *history;
    const char *history_name; /* tells this shader's records from those of others */
} pxf_shader_launch;

typedef struct pxf_shader_backend {
    /* The shader outlives the runner. Close it whatever the result. */
    pxf_status (*open)(const pxf_shader *shader, pxf_gpu *gpu, pxf_shader_runner **runner,
                       pxf_error *error);
    void (*close)(pxf_shader_runner *runner);
    /* Compiles a pass, unless that has been done for the same form and constants. */
    pxf_status (*prepare)(pxf_shader_runner *runner, int32_t pass, uint32_t aligned, bool draws,
                          const pxf_given_numbers *values, pxf_error *error);
    /* Queues a frame, on an entered queue of the runner's GPU. */
    pxf_status (*launch)(pxf_shader_runner *runner, pxf_queue *queue,
                         const pxf_shader_launch *launch, pxf_error *error);
} pxf_shader_backend;

extern const pxf_shader_backend pxf_opengl_shaders;

/* NULL in a build without OpenGL, where no such GPU opens. */
extern const pxf_shader_backend *const pxf_shaders;

/* All the numbers that a value has in one pass of a launch. */
void pxf_shader_value_fill(const pxf_shader *shader, const pxf_shader_launch *launch,
                           const pxf_pass_run *run, int32_t value, double *numbers);

/* What a value gets if it is not set, in a few words; NULL for its default. */
const char *pxf_value_origin_name(pxf_value_origin origin);

#endif
