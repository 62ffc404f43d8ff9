/* Text that a file holds about its picture, as it goes from one format to another. */
#ifndef PXF_FORMATS_COMMENTS_H
#define PXF_FORMATS_COMMENTS_H

#include "base/text.h"
#include "formats/codec.h"

/* Lists a copy of `text`. `key` is UTF-8, or NULL for a plain comment. Bytes that are not UTF-8
 * are of an unknown encoding, so only the format `home` may write them again. */
pxf_status pxf_comment_list(pxf_reader *reader, const char *key, pxf_blob text, const char *home,
                            pxf_error *error);

/* The first text after `previous`, which may be NULL, that a writer of the format `home` may take.
 */
pxf_part *pxf_comment_next(const pxf_writer *writer, const char *home, const pxf_part *previous);

/* Adds the plain comments to the header of a text format, each line after "# ", and marks them. A
 * comment with a line of more than `longest` bytes is left out. */
void pxf_comments_print(const pxf_writer *writer, const char *home, size_t longest,
                        pxf_text *header);

/* Writes such a header, and frees it. */
pxf_status pxf_header_write(pxf_writer *writer, pxf_text *header, pxf_error *error);

/* Adds a line of such a header, with or without its '#', to the comment that the lines make
 * together. */
void pxf_comment_add_line(pxf_text *comment, const pxf_text *line);

/* Lists that comment, and frees it. */
pxf_status pxf_comment_list_lines(pxf_reader *reader, pxf_text *comment, const char *home,
                                  pxf_error *error);

#endif
