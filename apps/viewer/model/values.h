/* Between a parameter's value as chain text and what its control holds. Results are for g_free. */
#ifndef VIEW_VALUES_H
#define VIEW_VALUES_H

#include "shared/protocol.h"

enum { VIEW_MOST_CELLS = 128 };

/* Rows of plain numbers. */
typedef struct view_table {
    int32_t rows, columns;
    double numbers[VIEW_MOST_CELLS];
} view_table;

/* Whether it is a list that is short enough for a slider for each number. */
bool view_values_is_vector(const view_param *param);

/* How many sliders it takes. */
int32_t view_values_length(const view_param *param);

/* Whether its value has arithmetic, which numbers from a slider would replace. */
bool view_values_is_computed(const view_param *param);

/* A kernel has no type for colours, so there the name decides. */
bool view_values_is_colour(const view_param *param);

/* One number, or a list of them. */
char *view_values_write(const double *numbers, int32_t count);

/* The same with `typed` in place of one, where a decimal comma will do. */
char *view_values_from_field(const double *numbers, int32_t count, int32_t index,
                             const char *typed);

/* Each is false if the text is anything else, or NULL. A decimal comma will do in one number. */
bool view_values_read_number(const char *text, double *number);
bool view_values_read_table(const char *value, view_table *table);

/* With `typed` in place of one number, unless `index` is -1. */
char *view_values_write_table(const view_table *table, int32_t index, const char *typed);

char *view_values_write_colour(const double rgba[4]);

/* A text field shows strings without their quotes, and files without `directory`. */
char *view_values_to_text(const view_param *param, const char *directory);
char *view_values_from_text(pxf_param_kind kind, const char *typed);

#endif
