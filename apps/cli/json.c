#include "json.h"

#include <math.h>
#include <stdio.h>

int cli_character_length(const unsigned char *text)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (text[0] < 0x80)
        return 1;
    if (text[0] < 0xc0 || text[0] > 0xf4)
        return 0;
    int length = text[0] < 0xe0 ? 2 : text[0] < 0xf0 ? 3 : 4;
    uint32_t code = text[0] & (0x7fU >> length);
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    bool surrogate = code >= 0xd800 && code < 0xe000;
    return code < least[length] || code > 0x10ffff || surrogate ? 0 : length;
}

/* File names may hold any bytes, but JSON may not. */
static void print_string(const char *string)
{
    putchar('"');
    for (const unsigned char *at = (const unsigned char *)string; *at;) {
        int length = cli_character_length(at);
        if (length == 0)
            fputs("\\ufffd", stdout);
        else if (*at == '"' || *at == '\\')
            printf("\\%c", *at);
        else if (*at == '\n')
            fputs("\\n", stdout);
        else if (*at < ' ' || *at == 0x7f || (*at == 0xc2 && at[1] < 0xa0))
            printf("\\u%04x", at[length - 1]);
        else
            fwrite(at, 1, (size_t)length, stdout);
        at += length ? length : 1;
    }
    putchar('"');
}

static void begin_value(cli_json *json, const char *key)
{
    if (json->depth > 0)
        printf("%s\n%*s", json->follows ? "," : "", 2 * json->depth, "");
    if (key) {
        print_string(key);
        fputs(": ", stdout);
    }
    json->follows = true;
}

void cli_json_open(cli_json *json, const char *key, char bracket)
{
    begin_value(json, key);
    putchar(bracket);
    json->depth++;
    json->follows = false;
}

void cli_json_close(cli_json *json, char bracket)
{
    json->depth--;
    if (json->follows)
        printf("\n%*s", 2 * json->depth, "");
    putchar(bracket);
    json->follows = true;
    if (json->depth == 0)
        putchar('\n');
}

void cli_json_string(cli_json *json, const char *key, const char *string)
{
    begin_value(json, key);
    if (string)
        print_string(string);
    else
        fputs("null", stdout);
}

void cli_json_number(cli_json *json, const char *key, double number)
{
    begin_value(json, key);
    if (isfinite(number))
        printf("%.15g", number);
    else
        fputs("null", stdout);
}

void cli_json_bool(cli_json *json, const char *key, bool value)
{
    begin_value(json, key);
    fputs(value ? "true" : "false", stdout);
}

void cli_json_shape(cli_json *json, const pxf_image *shape)
{
    cli_json_number(json, "width", shape->width);
    cli_json_number(json, "height", shape->height);
    cli_json_string(json, "layout", pxf_layout_name(shape->layout));
    if (shape->layout == PXF_BANDS)
        cli_json_number(json, "bands", shape->bands);
    cli_json_string(json, "type", pxf_type_name(shape->type));
}
