/* Bytes from a file, a pipe or memory. One thread at a time, except for pxf_input_read_at.
 * Only the messages of pxf_input_open name the file. */
#ifndef PXF_FORMATS_INPUT_H
#define PXF_FORMATS_INPUT_H

#include "base/error.h"
#include "base/watch.h"

typedef struct pxf_input pxf_input;

enum { PXF_INPUT_PEEK_MAX = 1 << 16 };

/* "-" is standard input, which is left open. */
pxf_status pxf_input_open(const char *path, pxf_input **input, pxf_error *error);

/* The bytes and the name are the caller's, and must outlive the input. */
pxf_status pxf_input_open_memory(const void *bytes, size_t size, const char *name,
                                 pxf_input **input, pxf_error *error);

/* The same bytes from their start, with a position of their own. `first` has a size, and must
 * outlive `input`. */
pxf_status pxf_input_open_again(const pxf_input *first, pxf_input **input, pxf_error *error);
void pxf_input_close(pxf_input *input);

/* While a pipe has nothing to give, `cancelled` is asked ten times a second, and a true answer
 * fails the read with PXF_ERROR_CANCELLED. NULL ends the watch. */
void pxf_input_watch(pxf_input *input, bool (*cancelled)(void *user), void *user);

/* The input's, for a decoder that takes long over bytes that it has. */
pxf_watch pxf_input_watcher(const pxf_input *input);

/* For messages: the path, or "standard input". */
const char *pxf_input_name(const pxf_input *input);

/* -1 for a pipe or a device, which cannot seek backwards. */
int64_t pxf_input_size(const pxf_input *input);
int64_t pxf_input_position(const pxf_input *input);

/* Shows the next bytes without taking them: at least `wanted` (up to PXF_INPUT_PEEK_MAX) unless
 * the input ends first. They stay valid through pxf_input_advance, until any other call. */
pxf_status pxf_input_peek(pxf_input *input, size_t wanted, const uint8_t **bytes, size_t *available,
                          pxf_error *error);
void pxf_input_advance(pxf_input *input, size_t peeked);

/* Exactly `size` bytes; an early end is PXF_ERROR_FORMAT. */
pxf_status pxf_input_read(pxf_input *input, void *bytes, size_t size, pxf_error *error);

/* What is at hand, as read() would: 0 only at the end. */
pxf_status pxf_input_read_some(pxf_input *input, void *bytes, size_t size, size_t *got,
                               pxf_error *error);

/* A pipe seeks forwards only. */
pxf_status pxf_input_seek(pxf_input *input, int64_t position, pxf_error *error);

/* Exactly `size` bytes of an input that has a size. Does not move the position. */
pxf_status pxf_input_read_at(const pxf_input *input, int64_t position, void *bytes, size_t size,
                             pxf_error *error);

/* Gives a pipe a size and random access, by copying the rest of it to a nameless temporary file.
 * Position 0 is then where the pipe stood. Does nothing to other inputs. */
pxf_status pxf_input_make_seekable(pxf_input *input, pxf_error *error);

#endif
