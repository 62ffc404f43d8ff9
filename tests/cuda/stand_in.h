/* A stand-in for libcuda.so.1 and nvJPEG, with two devices. Their memory is the host's, copies
 * happen at once, and kernels do nothing. It keeps a log of what is put into streams and waited
 * for. $CUDA_STAND_IN_START is a code for its start to fail with, and $CUDA_STAND_IN_VERSION
 * replaces its version. */
#ifndef CUDA_STAND_IN_H
#define CUDA_STAND_IN_H

#include <stddef.h>

typedef struct cuda_stand_in_state {
    const char *failing; /* the name of a function that fails, such as "MemAlloc"; or NULL */
    int failure;         /* with this code */
    void *captured;      /* a stream that is being captured, or NULL */
    void *busy;          /* a stream whose events have not happened yet, or NULL */
    /* What exists now. */
    long allocations, events, streams, modules, contexts, decoders;
    size_t bytes;
    /* Such as "wait(a) launch(a) record(a) ". A stream that the library made is "own", and one of
     * the test's is the letter that its handle stands for. */
    char log[4096];
} cuda_stand_in_state;

extern cuda_stand_in_state cuda_stand_in;

/* Adds an entry to the log. */
int cuda_stand_in_note(const char *what, void *stream);

/* Ends the life of all graphs so far. */
void cuda_stand_in_destroy_graphs(void);

#endif
