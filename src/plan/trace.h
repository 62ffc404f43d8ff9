/* The calls that built a graph, each as a few words of arguments and then its results. */
#ifndef PXF_PLAN_TRACE_H
#define PXF_PLAN_TRACE_H

#include "plan/signature.h"

typedef struct pxf_trace {
    pxf_signature calls;
    pxf_signature arguments; /* of a call whose length varies, while it is compared */
    size_t at;               /* the next call; at the end, calls build the graph and are added */
    bool diverged;
    bool unrepeatable; /* what some call did depends on sizes */
} pxf_trace;

/* It keeps its memory. */
void pxf_trace_clear(pxf_trace *trace);
void pxf_trace_free(pxf_trace *trace);

#endif
