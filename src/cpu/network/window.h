/* Two ways for a window to share work between its rows: several at once, and sliding. */
#ifndef PXF_CPU_NETWORK_WINDOW_H
#define PXF_CPU_NETWORK_WINDOW_H

#include "cpu/network/flow.h"

/* PXF_STACKED_ROWS rows of one plane, from row `y` on. `in` begins a radius to the left and above,
 * and after `in_count` rows it only repeats the last. */
typedef struct pxf_stack {
    void *const *out;
    const void *const *in;
    size_t count;
    int32_t plane, y, in_count;
} pxf_stack;

typedef void pxf_stacker(const pxf_cpu_node *node, const pxf_flow *flow, const pxf_stack *rows);

/* Gives a window one of the types that PXF_STACK_TYPE makes, and the batch that goes with it. */
void pxf_stack_begin(pxf_cpu_node *node, const pxf_node_ops *type);
size_t pxf_stack_scratch(const pxf_cpu_node *node, pxf_rect rect);
void pxf_stack_make(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request,
                    pxf_stacker *stack);

/* `function` calls pxf_stack_make. */
#define PXF_STACK_TYPE(function)                                                                   \
    {                                                                                              \
        .make = (function), .scratch = pxf_stack_scratch, .interleaves_rows = true,                \
        .exact_width = PXF_STACK_WIDTH                                                             \
    }

/* Adds a row to the running totals of a window's columns, and subtracts `leaving` unless that is
 * NULL. */
typedef void pxf_slider(const pxf_cpu_node *node, const pxf_flow *flow, void *totals,
                        const void *entering, const void *leaving, size_t count);

/* Which of the request's rows to make at turn `i`, given the ring's state from before the first:
 * the totals go on the way they came. */
int32_t pxf_window_turn(const pxf_row_request *request, int32_t last, int32_t i);

/* Moves the totals, which begin the scratch at `pitch` for each plane, to row y. The node's window
 * has one row more than its radius asks for. */
void pxf_window_slide(pxf_flow *flow, const pxf_cpu_node *node, const pxf_row_request *request,
                      int32_t y, size_t pitch, pxf_slider *slide);

#endif
