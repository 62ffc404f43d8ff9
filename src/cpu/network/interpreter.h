/* Runs point code on floats. Each step is one row function over a chunk of the row, so the cost of
 * interpreting is shared by hundreds of samples, and the registers stay in the first cache. */
#ifndef PXF_CPU_NETWORK_INTERPRETER_H
#define PXF_CPU_NETWORK_INTERPRETER_H

#include "cpu/network/flow.h"

/* Steps name their operands by an index into one list of rows: these four numbers, the node's
 * planes, its inputs, and then the registers. */
enum { ROW_X, ROW_Y, ROW_TIME, ROW_FRAME, ROW_PLANES, ROW_INPUTS = ROW_PLANES + PXF_MAX_CHANNELS };

typedef struct pxf_bytecode {
    pxf_point_step *steps;
    int32_t step_count, registers, chunk;
} pxf_bytecode;

/* Their `params` is a pxf_bytecode. The second is for one that reads X or Y. */
extern const pxf_node_ops pxf_interpreter_type, pxf_positional_interpreter_type;

#endif
