#ifndef CLI_DOT_H
#define CLI_DOT_H

#include <pixfuse/graph.h>

/* Prints a planned chain in Graphviz's language, given its input and output. False without memory.
 */
bool cli_print_dot(pxf_chain *chain, const pxf_image shapes[2]);

#endif
