/* Point programs on floats: each step is one vector operation over a chunk of the row. */
#ifndef PXF_CPU_NETWORK_INTERPRETER_H
#define PXF_CPU_NETWORK_INTERPRETER_H

#include "cpu/network/flow.h"

/* The rows that steps name: these numbers, the planes, the inputs, and then the registers. */
enum { ROW_X, ROW_Y, ROW_TIME, ROW_FRAME, ROW_PLANES, ROW_INPUTS = ROW_PLANES + PXF_MAX_CHANNELS };

typedef struct pxf_bytecode {
    pxf_point_step *steps;
    int32_t step_count, registers, chunk;
} pxf_bytecode;

/* Their `params` is a pxf_bytecode. The second is for one that reads X or Y. */
extern const pxf_node_ops pxf_interpreter_type, pxf_positional_interpreter_type;

#endif
