/* A chain as a row of pieces, which can be changed one by one and written as one text again. */
#ifndef VIEW_SCRIPT_H
#define VIEW_SCRIPT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum view_piece_kind {
    VIEW_STEP,
    VIEW_VARIABLE, /* "amount = 0.8" */
    /* The others are heads. Each begins a statement, whose steps follow it, and its text is the
     * statement's name and start: "$glow = $input", "$glow =", "$glow" or nothing. */
    VIEW_HEAD,
    VIEW_FIRST_HEAD, /* of a text: if any steps come before, their result is its `$input` */
    VIEW_SEQUEL,     /* has no text: goes on from the statement before, even if that has a name */
} view_piece_kind;

typedef struct view_piece {
    const char *text;     /* less the space and comments around it */
    int32_t kind;         /* a view_piece_kind */
    int32_t line, column; /* where it was written, from 0 */
    int32_t offset;       /* the same in bytes */
    /* For writing it to a file again; see comments.h. */
    const char *lead;  /* line ends, comments and indentation before it; NULL if it is new */
    const char *trail; /* the comment after it, with the space before that; or NULL */
    bool off;
} view_piece;

#define VIEW_OFF_MARK "// off: "

static inline bool view_is_head(int32_t kind)
{
    return kind >= VIEW_HEAD;
}

/* An empty array of view_piece, which owns their texts. */
GArray *view_script_pieces(void);

/* Cuts a chain into view_piece. What is malformed stays together, for the library to refuse. */
GArray *view_script_split(const char *chain);

/* Whether the text ends with ";". */
bool view_script_is_closed(const char *chain);

/* The filter's, variable's or picture's name, which may be empty; for g_free. */
char *view_script_name(const view_piece *piece);

/* The part of a head's text after the name; it may be empty. */
const char *view_script_start(const view_piece *head);

/* Whether it reads `$input`, or implies it as the start of a `previous`. */
bool view_script_reads_input(const view_piece *piece);

/* Each gives text for g_free from an array of view_piece. The two together are the chain. With
 * `placed`, blank space puts each piece where it was written, so that messages name that place. */
char *view_script_variables(const GArray *pieces, bool placed);
char *view_script_statements(const GArray *pieces, bool placed);

/* The whole chain with its comments and the steps that are off, less the last line end. */
char *view_script_file(const GArray *pieces);

/* One piece alone, placed. */
char *view_script_place(const view_piece *piece);

#endif
