#include "kernels/element.h"

#include "kernels/values.h"

/* An element that is no struct is its own only member. */
typedef struct member_list {
    const pxf_member *members;
    int32_t count;
    pxf_member own;
} member_list;

static member_list whole_element(const pxf_variable *buffer)
{
    return (member_list){.count = buffer->numbers.bytes > 0, .own.numbers = buffer->numbers};
}

static member_list members_of(const pxf_variable *buffer)
{
    return buffer->member_count ? (member_list){buffer->members, buffer->member_count, {0}}
                                : whole_element(buffer);
}

static const pxf_member *member_at(const member_list *list, int32_t index)
{
    return list->members ? &list->members[index] : &list->own;
}

static int32_t count_of(const member_list *list)
{
    int32_t count = 0;
    for (int32_t i = 0; i < list->count; i++)
        count += pxf_numbers_count(&member_at(list, i)->numbers);
    return count;
}

int32_t pxf_element_count(const pxf_variable *buffer)
{
    const member_list list = members_of(buffer);
    return count_of(&list);
}

static bool is_of_one_type(const pxf_variable *buffer)
{
    for (int32_t i = 1; i < buffer->member_count; i++)
        if (buffer->members[i].numbers.kind != buffer->members[0].numbers.kind ||
            buffer->members[i].numbers.bytes != buffer->members[0].numbers.bytes)
            return false;
    return true;
}

pxf_numbers pxf_element_type(const pxf_variable *buffer)
{
    const member_list list = members_of(buffer);
    const pxf_numbers *first = &member_at(&list, 0)->numbers;
    return is_of_one_type(buffer) ? (pxf_numbers){.kind = first->kind, .bytes = first->bytes}
                                  : (pxf_numbers){.kind = PXF_REAL, .bytes = 8};
}

bool pxf_element_is_pixel(const pxf_variable *buffer)
{
    const pxf_numbers type = pxf_element_type(buffer);
    const size_t bytes = pxf_element_bytes(buffer);
    /* A lone 32-bit integer holds the four bytes of a pixel. */
    const bool is_sample =
        type.kind == PXF_REAL ? type.bytes == 4 : type.bytes <= 2 || bytes == sizeof(uint32_t);
    return is_sample && bytes <= (size_t)type.bytes * 4;
}

/* A list for structs of like numbers may spell out their padding, if it cannot be meant otherwise.
 */
static member_list members_for(const pxf_variable *buffer, int32_t count)
{
    const member_list list = members_of(buffer), padded = whole_element(buffer);
    const int32_t each = count_of(&list);
    return each && count % each != 0 && padded.count && is_of_one_type(buffer) ? padded : list;
}

int32_t pxf_elements_in(const pxf_variable *buffer, int32_t count)
{
    const member_list list = members_for(buffer, count);
    const int32_t each = count_of(&list);
    return each && count % each == 0 ? count / each : 0;
}

pxf_member pxf_elements_member(const pxf_variable *buffer, int32_t count, int32_t index)
{
    const member_list list = members_for(buffer, count);
    index %= PXF_MAX(count_of(&list), 1);
    int32_t at = 0;
    while (at + 1 < list.count && (index -= pxf_numbers_count(&member_at(&list, at)->numbers)) >= 0)
        at++;
    return *member_at(&list, at);
}

void pxf_elements_store(const pxf_variable *buffer, const double *numbers, int32_t count,
                        uint8_t *bytes)
{
    const member_list list = members_for(buffer, count);
    for (int32_t left = pxf_elements_in(buffer, count); left > 0; left--) {
        for (int32_t i = 0; i < list.count; i++) {
            const pxf_numbers *layout = &member_at(&list, i)->numbers;
            pxf_values_store(layout, numbers, pxf_numbers_count(layout), bytes);
            numbers += pxf_numbers_count(layout);
        }
        bytes += pxf_element_bytes(buffer);
    }
}

void pxf_elements_load(const pxf_variable *buffer, const uint8_t *bytes, int64_t count,
                       double *numbers)
{
    const member_list list = members_of(buffer);
    for (int64_t left = count / PXF_MAX(count_of(&list), 1); left > 0; left--) {
        for (int32_t i = 0; i < list.count; i++) {
            const pxf_numbers *layout = &member_at(&list, i)->numbers;
            pxf_values_load(layout, bytes, numbers);
            numbers += pxf_numbers_count(layout);
        }
        bytes += pxf_element_bytes(buffer);
    }
}
