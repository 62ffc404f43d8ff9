/* Decides whether `v`, `rgb` and `rgba` are the pixel or a text's own locals. */
#include "filters/expr_parser.h"

/* A name that was taken as a local, and should not have been; or 0. A local is of use only to a
 * text that assigns the pixel by other names. There it stays one if it is read, and also if the
 * text is one that release 0.1 ran. */
static uint32_t wrongly_taken(const pxf_expr_script *run)
{
    for (uint32_t name = PXF_EXPR_RGBA; name <= PXF_EXPR_V; name <<= 1)
        if (run->taken & name && (!run->assigned || (run->uses_news && !(run->read & name))))
            return name;
    return 0;
}

pxf_status pxf_expr_study(pxf_graph *graph, pxf_expr_script *script, pxf_error *error)
{
    pxf_expr_script fresh = *script;
    fresh.own = PXF_EXPR_ALL_LATE;
    for (;;) {
        *script = fresh;
        const pxf_status status = pxf_expr_run(graph, script, NULL);
        const uint32_t wrong =
            script->misfits || status != PXF_OK ? script->misfits : wrongly_taken(script);
        if (!wrong) {
            *script = status == PXF_OK ? *script : fresh;
            return status == PXF_OK ? PXF_OK : pxf_expr_run(graph, script, error);
        }
        fresh.own &= ~wrong;
    }
}
