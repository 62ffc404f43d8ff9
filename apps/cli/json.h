/* JSON on standard output. `key` is NULL inside a list and for the outermost value. */
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include <pixfuse/image.h>

/* Start from zero. */
typedef struct cli_json {
    int32_t depth;
    bool follows; /* the next value needs a comma */
} cli_json;

/* `bracket` is '{' or '[' to open, and '}' or ']' to close. */
void cli_json_open(cli_json *json, const char *key, char bracket);
void cli_json_close(cli_json *json, char bracket);

/* A NULL string, and a number that is not finite, print as null. */
void cli_json_string(cli_json *json, const char *key, const char *string);
void cli_json_number(cli_json *json, const char *key, double number);
void cli_json_bool(cli_json *json, const char *key, bool value);

/* The members width, height, layout and type. */
void cli_json_shape(cli_json *json, const pxf_image *shape);

/* The bytes in the well-formed UTF-8 character at `text`; else 0. */
int cli_character_length(const unsigned char *text);

#endif
