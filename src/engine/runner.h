/* A plan, with a device for each pass and all that running it takes. */
#ifndef PXF_ENGINE_RUNNER_H
#define PXF_ENGINE_RUNNER_H

#include "base/budget.h"
#include "engine/storage.h"
#include "engine/workspace.h"
#include "gpu/backend.h"

#include <pixfuse/chain.h>

/* Three bands in flight keep the upload, the GPU and the download all busy. */
enum { PXF_LANES = 3 };

/* Where the pixels of a slot are, and in what form. */
typedef struct pxf_home {
    pxf_queue *queue; /* of the GPU that has them; NULL on the host */
    pxf_pixel_form form;
} pxf_home;

typedef struct pxf_copy {
    pxf_home home;
    pxf_view view;
    pxf_allocation *block; /* NULL if the memory is the caller's */
} pxf_copy;

/* The copies of one slot. At most: the host's, the caller's, and each GPU's buffer and texture. */
typedef struct pxf_copies {
    int32_t count;
    pxf_copy at[2 + 2 * (PXF_API_COUNT - PXF_FIRST_GPU_API)];
} pxf_copies;

/* One thread's part of a runner. */
typedef struct pxf_lane {
    pxf_workspace *workspace;
    pxf_cpu_pass **cpu_passes; /* by pass, each prepared on first need */
    pxf_gpu_pass **gpu_passes;
    pxf_rect *needed, *scratch;
    pxf_view *views;    /* by slot: what the next pass gets */
    pxf_copies *copies; /* by slot */
} pxf_lane;

/* A chain's input, as far as planning goes. */
typedef struct pxf_input_form {
    pxf_image shape;     /* of the whole image */
    pxf_layout layout;   /* in which the steps see it: a file may have other channels than this */
    bool blank;          /* it has no pixels */
    int32_t orientation; /* EXIF's, by which the steps see it upright; 0 means 1 */
    int32_t bands;       /* if the shape is that of each of so many; else 0 */
} pxf_input_form;

/* What "auto" has learnt of one program. */
typedef struct pxf_score {
    bool decided, on_gpu, gpu_failed, gpu_has_run;
    double ratio[2]; /* of measured to estimated time, on the CPU and the GPU; 0 until measured */
} pxf_score;

typedef struct pxf_runner {
    /* What the plan is bound to. `edit` is the chain's at that time, or 0 if it is not bound. */
    uint64_t edit;
    pxf_input_form input;
    pxf_image output;

    uint64_t serial; /* tells it from the chain's earlier runners */
    pxf_gpu *gpu;    /* that it was planned for; NULL for the CPU */
    pxf_device *device;
    pxf_plan *plan;
    pxf_gpu **pass_gpus;          /* NULL for the CPU */
    pxf_gpu *gpus[PXF_API_COUNT]; /* all that it uses */
    bool has_foreign;
    int32_t *last_reader; /* by slot */
    pxf_lane lanes[PXF_LANES];
    uint64_t row_bytes;       /* that the present run leaves each of its CPU passes for rows */
    pxf_gpu_pass **recorders; /* by pass, in a helper: they collect records for the chain */
    pxf_pass_info *reports;
    bool reported; /* the reports are of the present binding */
    pxf_arena report_texts;
    pxf_score score; /* in the CPU's runner, for both */
    pxf_arena arena;
} pxf_runner;

/* Takes the plan over. Generated passes run on `gpu`, or on the CPU given NULL; between users'
 * kernels they follow those kernels' APIs. */
pxf_status pxf_runner_create(pxf_device *device, pxf_plan *plan, pxf_gpu *gpu,
                             pxf_workspace workspaces[PXF_LANES], pxf_runner **runner,
                             pxf_error *error);
void pxf_runner_destroy(pxf_runner *runner);

/* pxf_plan_bind, which leaves `edit` 0 for the caller to set. */
bool pxf_runner_bind(pxf_runner *runner, pxf_graph *lowered);

/* The part of the input that a part of the output is made from. */
pxf_rect pxf_runner_needs(const pxf_runner *runner, pxf_rect wanted);

/* The caller's side of a run: checked images, and where they lie in the whole ones. */
typedef struct pxf_request {
    pxf_image input, output;
    int32_t orientation; /* of the input, as in its form */
    size_t item;         /* which of each further result's images it has */
    const struct pxf_operand *operands;
    const pxf_budget *budget; /* or NULL */
    pxf_run_options options;
} pxf_request;

/* The image that a slot's `source` stands for. */
const pxf_image *pxf_request_source(const pxf_request *request, int32_t source);

static inline bool pxf_request_is_tile(const pxf_request *request)
{
    return request->options.full_width || request->options.full_height;
}

static inline pxf_rect pxf_request_rect(const pxf_request *request)
{
    return (pxf_rect){request->options.output_x, request->options.output_y, request->output.width,
                      request->output.height};
}

/* Makes `rect` of the output, in one piece. No input overlaps the output, unless the run is in
 * place as pxf_cpu_runs_in_place allows. */
pxf_status pxf_runner_execute(pxf_runner *runner, pxf_lane *lane, const pxf_request *request,
                              pxf_rect rect, pxf_error *error);

/* One prepared pass on the CPU, from images on the host to the output, needs no bands and moves no
 * pixels. For a small image, working that out the long way would take as long as the pass. */
bool pxf_runner_is_direct(const pxf_runner *runner, const pxf_request *request);
pxf_status pxf_runner_run_directly(pxf_runner *runner, const pxf_request *request,
                                   pxf_error *error);

/* Makes the whole of the request's output, in as many bands as memory or the bus call for. */
pxf_status pxf_runner_run(pxf_runner *runner, const pxf_request *request, pxf_error *error);

#endif
