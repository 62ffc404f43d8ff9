#include "base/text.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct locale_switch {
    locale_t plain, previous;
} locale_switch;

static locale_switch enter_plain_locale(void)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return (locale_switch){plain, plain ? uselocale(plain) : (locale_t)0};
}

static void leave_plain_locale(locale_switch entered)
{
    if (!entered.plain)
        return;
    uselocale(entered.previous);
    freelocale(entered.plain);
}

static bool reserve(pxf_text *text, size_t more)
{
    if (text->failed)
        return false;
    if (text->data && text->capacity - text->length > more)
        return true;
    size_t capacity = (text->length + more + 64) * 2;
    char *data = more < SIZE_MAX / 8 ? realloc(text->data, capacity) : NULL;
    if (!data) {
        text->failed = true;
        return false;
    }
    text->data = data;
    text->capacity = capacity;
    return true;
}

void pxf_text_append(pxf_text *text, const char *bytes, size_t length)
{
    if (!reserve(text, length))
        return;
    if (length)
        memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void pxf_text_add(pxf_text *text, const char *string)
{
    pxf_text_append(text, string, strlen(string));
}

void pxf_text_vprintf(pxf_text *text, const char *format, va_list arguments)
{
    locale_switch entered = enter_plain_locale();
    for (size_t wanted = 128; reserve(text, wanted);) {
        size_t room = text->capacity - text->length;
        va_list copy;
        va_copy(copy, arguments);
        int length = vsnprintf(text->data + text->length, room, format, copy);
        va_end(copy);
        if (length >= 0 && (size_t)length < room) {
            text->length += (size_t)length;
            break;
        }
        text->data[text->length] = '\0';
        text->failed = length < 0;
        wanted = (size_t)length;
    }
    leave_plain_locale(entered);
}

void pxf_text_printf(pxf_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    pxf_text_vprintf(text, format, arguments);
    va_end(arguments);
}

void pxf_text_number(pxf_text *text, double number)
{
    char digits[40];
    locale_switch entered = enter_plain_locale();
    for (int precision = 15; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, number);
        if (!isfinite(number) || strtod(digits, NULL) == number)
            break;
    }
    leave_plain_locale(entered);
    pxf_text_add(text, digits);
}

const char *pxf_text_string(const pxf_text *text)
{
    return text->data ? text->data : "";
}

char *pxf_text_take(pxf_text *text)
{
    pxf_text_append(text, "", 0);
    char *string = NULL;
    if (!text->failed) {
        string = text->data;
        text->data = NULL;
    }
    pxf_text_free(text);
    return string;
}

void pxf_text_free(pxf_text *text)
{
    free(text->data);
    *text = (pxf_text){0};
}

double pxf_number_parse(const char *string, const char **end)
{
    locale_switch entered = enter_plain_locale();
    char *stop;
    double number = strtod(string, &stop);
    leave_plain_locale(entered);
    if (end)
        *end = stop;
    return number;
}

uint64_t pxf_hash(uint64_t hash, const void *bytes, size_t length)
{
    const unsigned char *at = bytes;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ at[i]) * UINT64_C(0x100000001b3);
    return hash;
}
