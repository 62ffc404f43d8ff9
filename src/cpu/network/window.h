/* Two ways for a window to share work between its rows: several at once, and sliding. */
#ifndef PXF_CPU_NETWORK_WINDOW_H
#define PXF_CPU_NETWORK_WINDOW_H

#include "cpu/network/flow.h"

/* Makes a window's rows PXF_STACKED_ROWS together. The type's scratch is pxf_stack_scratch. */
void pxf_stack_begin(pxf_cpu_node *node, const pxf_node_ops *type);
size_t pxf_stack_scratch(const pxf_cpu_node *node, pxf_rect rect);

/* Lists one plane's input rows, and sets `out`, for a whole batch: if the request is shorter, the
 * rows beyond it go to scratch. Call it for plane 0 first. */
const void *const *pxf_stack_rows(pxf_flow *flow, const pxf_cpu_node *node,
                                  const pxf_row_request *request, int32_t plane, void **out);

/* Adds a row to the running totals of a window's columns, and subtracts `leaving` unless that is
 * NULL. */
typedef void pxf_slider(const pxf_cpu_node *node, const pxf_flow *flow, void *totals,
                        const void *entering, const void *leaving, size_t count);

/* Moves the totals, which begin the scratch at `pitch` for each plane, to the request's row. The
 * node's window has one row more than its radius asks for. */
void pxf_window_slide(pxf_flow *flow, const pxf_cpu_node *node, const pxf_row_request *request,
                      size_t pitch, pxf_slider *slide);

#endif
