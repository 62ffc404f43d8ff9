#include "engine/launch.h"

#include <stdlib.h>

struct pxf_launcher {
    pxf_workspace *workspace;
    size_t items_to_come;
};

pxf_status pxf_launcher_create(pxf_workspace *workspace, pxf_launcher **launcher, pxf_error *error)
{
    *launcher = calloc(1, sizeof **launcher);
    if (!*launcher)
        return pxf_fail_memory(error, "a batch");
    (*launcher)->workspace = workspace;
    return PXF_OK;
}

void pxf_launcher_destroy(pxf_launcher *launcher)
{
    free(launcher);
}

void pxf_launcher_expect(pxf_launcher *launcher, size_t items)
{
    launcher->items_to_come = items;
}

pxf_status pxf_launcher_add(pxf_launcher *launcher, pxf_runner *runner, const pxf_request *request,
                            pxf_error *error)
{
    launcher->items_to_come -= launcher->items_to_come > 0;
    return pxf_runner_run(runner, request, error);
}

pxf_status pxf_launcher_finish(pxf_launcher *launcher, bool wait, pxf_error *error)
{
    return wait ? pxf_workspace_finish(launcher->workspace, error) : PXF_OK;
}

void pxf_launcher_discard(pxf_launcher *launcher)
{
    pxf_workspace_finish(launcher->workspace, NULL);
}
