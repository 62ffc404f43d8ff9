#include "chain/setting.h"

#include "base/scan.h"
#include "base/system.h"
#include "chain/colour.h"
#include "chain/syntax.h"
#include "filters/expr_token.h"

#include <float.h>
#include <string.h>

typedef struct checker {
    pxf_param_info info; /* with the range that holds */
    pxf_scope *scope;
    const char *directory;
    pxf_arena *arena;
    size_t blamed;
    pxf_error *error;
} checker;

/* A colour with a range of its own stands for samples of any scale. */
static bool takes_any_samples(const pxf_param_info *info)
{
    return info->kind == PXF_PARAM_COLOR && info->min < 0;
}

static void describe_range(const pxf_param_info *info, pxf_text *text)
{
    bool low = info->min > -FLT_MAX, high = info->max < FLT_MAX;
    if (low) {
        pxf_text_add(text, info->above_min ? " above " : " from ");
        pxf_text_number(text, info->min);
    }
    if (high) {
        pxf_text_add(text, !low ? " up to " : info->above_min ? " and up to " : " to ");
        pxf_text_number(text, info->max);
    }
}

static void describe_allowed(const pxf_param_info *info, pxf_text *text)
{
    static const char *const kinds[] = {
        [PXF_PARAM_NUMBER] = "a number",
        [PXF_PARAM_INTEGER] = "a whole number",
        [PXF_PARAM_BOOL] = "true or false",
        [PXF_PARAM_CHOICE] = "",
        [PXF_PARAM_COLOR] =
            "a colour (a CSS name, \"#rrggbb\", or 3 or 4 numbers from 0 to 1 in [])",
        [PXF_PARAM_LIST] = "a list in [] of",
        [PXF_PARAM_TEXT] = "a word or a string",
        [PXF_PARAM_FILE] = "a file's name",
        [PXF_PARAM_IMAGE] = "an image file's name or a $name",
    };
    pxf_text_add(text, takes_any_samples(info)
                           ? "a colour (a CSS name, \"#rrggbb\", a number, or 3 or 4 in [])"
                           : kinds[info->kind]);
    if (info->kind == PXF_PARAM_LIST && info->length)
        pxf_text_printf(text, " %d", info->length);
    if (info->kind == PXF_PARAM_LIST)
        pxf_text_add(text, " numbers");
    if (info->kind == PXF_PARAM_NUMBER || info->kind == PXF_PARAM_INTEGER ||
        info->kind == PXF_PARAM_LIST)
        describe_range(info, text);
    for (int32_t i = 0; info->choices && info->choices[i]; i++) {
        if (i || info->kind != PXF_PARAM_CHOICE)
            pxf_text_add(text, info->choices[i + 1] ? ", " : " or ");
        pxf_text_add(text, info->choices[i]);
    }
}

static bool is_name(const pxf_setting *value)
{
    return value->form == PXF_FORM_WORD && pxf_token_is_whole_name(value->text);
}

static pxf_status refuse(checker *c, const pxf_setting *value)
{
    pxf_text message = {0};
    pxf_text_printf(&message, "%s must be ", c->info.name);
    describe_allowed(&c->info, &message);
    pxf_text_add(&message, ", not ");
    if (value->text) {
        pxf_nearest nearest = {.wanted = value->text, .length = strlen(value->text)};
        if (value->form == PXF_FORM_STRING &&
            (c->info.kind == PXF_PARAM_NUMBER || c->info.kind == PXF_PARAM_INTEGER))
            pxf_text_add(&message, "the string ");
        pxf_text_cite(&message, nearest.wanted, nearest.length);
        for (const char *const *name = c->info.choices; name && *name; name++)
            pxf_nearest_offer(&nearest, *name, strlen(*name));
        if (c->info.kind == PXF_PARAM_COLOR)
            pxf_colour_offer(&nearest);
        const bool takes_variable =
            c->scope && (c->info.kind == PXF_PARAM_NUMBER || c->info.kind == PXF_PARAM_INTEGER);
        if (takes_variable)
            pxf_arithmetic_knows(c->scope, nearest.wanted, nearest.length, &nearest);
        if (!pxf_nearest_suggest(&nearest, &message) && takes_variable && is_name(value))
            pxf_text_add(&message, "; the chain defines no such variable");
        if (value->form == PXF_FORM_NUMBER && fabs(value->numbers[0]) > FLT_MAX)
            pxf_text_add(&message, ", which is too large");
        if (value->form == PXF_FORM_FORMULA && c->info.kind >= PXF_PARAM_TEXT)
            pxf_text_add(&message, "; put it in quotes");
    } else {
        pxf_text_printf(&message, "a list of %d", value->count ? value->count : value->item_count);
    }
    c->blamed = value->at;
    return pxf_fail_text(c->error, PXF_ERROR_CHAIN, &message);
}

static pxf_status set_numbers(checker *c, pxf_setting *value, const double *numbers, int32_t count)
{
    value->numbers = pxf_arena_copy(c->arena, numbers, (size_t)count, sizeof *numbers);
    value->count = count;
    return value->numbers ? PXF_OK : pxf_fail_memory(c->error, "a value");
}

static bool is_table(const pxf_setting *list)
{
    for (int32_t i = 0; i < list->item_count; i++) {
        const pxf_setting *item = &list->items[i];
        if (!item->count || item->count != list->items->count ||
            item->item_count != list->items->item_count)
            return false;
    }
    return list->item_count > 0;
}

static pxf_status copy_value(checker *c, const pxf_setting *from, pxf_setting *to)
{
    *to = *from;
    if (from->text)
        to->text = pxf_arena_string(c->arena, from->text, strlen(from->text));
    if (from->text && !to->text)
        return pxf_fail_memory(c->error, "a value");
    if (from->form != PXF_FORM_LIST && from->form != PXF_FORM_PREVIOUS)
        return from->count ? set_numbers(c, to, from->numbers, from->count) : PXF_OK;
    pxf_setting *items = pxf_arena_alloc(c->arena, (size_t)from->item_count, sizeof *items);
    if (!items)
        return pxf_fail_memory(c->error, "a value");
    to->items = items;
    for (int32_t i = 0; i < from->item_count; i++)
        PXF_TRY(copy_value(c, &from->items[i], &items[i]));
    return PXF_OK;
}

static void gather_numbers(pxf_setting *list)
{
    double *numbers = (double *)list->numbers;
    list->uses = 0;
    for (int32_t i = 0; i < list->item_count; i++) {
        const pxf_setting *item = &list->items[i];
        memcpy(numbers, item->numbers, (size_t)item->count * sizeof *numbers);
        numbers += item->count;
        list->uses |= item->uses;
    }
}

/* A word that is one unknown name, or does not begin as arithmetic does, is left to be refused as
 * what it is. */
static bool is_arithmetic(const checker *c, const pxf_setting *value)
{
    if (!c->scope || value->form != PXF_FORM_WORD)
        return c->scope && value->form == PXF_FORM_FORMULA;
    const size_t length = strlen(value->text);
    if (is_name(value))
        return pxf_arithmetic_knows(c->scope, value->text, length, &(pxf_nearest){.wanted = ""});
    return pxf_token_read(value->text, value->text + length).kind != PXF_TOKEN_BAD &&
           strpbrk(value->text, "+-*/%<>!&^?~") != NULL;
}

/* Compiles arithmetic. A list gets `numbers` if it holds nothing else, in rows of one length. */
static pxf_status read_numbers(checker *c, pxf_setting *value)
{
    if (is_arithmetic(c, value)) {
        size_t blamed;
        const pxf_status status =
            pxf_arithmetic_compile(c->scope, value, c->arena, &blamed, c->error);
        if (status != PXF_OK) {
            c->blamed = value->at + blamed;
            pxf_error_prefix(c->error, "%s", c->info.name);
        }
        return status;
    }
    if (value->form != PXF_FORM_LIST)
        return PXF_OK;
    for (int32_t i = 0; i < value->item_count; i++)
        PXF_TRY(read_numbers(c, (pxf_setting *)&value->items[i]));
    if (!is_table(value))
        return PXF_OK;
    value->count = value->item_count * value->items->count;
    value->numbers = pxf_arena_alloc(c->arena, (size_t)value->count, sizeof *value->numbers);
    if (!value->numbers)
        return pxf_fail_memory(c->error, "a value");
    gather_numbers(value);
    return PXF_OK;
}

static bool allows(const pxf_param_info *info, double number)
{
    const bool fits =
        (info->above_min ? number > info->min : number >= info->min) && number <= info->max;
    return fits && (info->kind != PXF_PARAM_INTEGER || number == floor(number));
}

bool pxf_setting_takes_number(const pxf_param *param, double number)
{
    const pxf_param_info *info = &param->info;
    return (info->kind == PXF_PARAM_NUMBER || info->kind == PXF_PARAM_INTEGER) &&
           !param->anything && fabs(number) <= FLT_MAX && allows(info, number);
}

static pxf_status check_number(checker *c, const pxf_setting *value)
{
    if (value->form != PXF_FORM_NUMBER)
        return value->formula ? PXF_OK : refuse(c, value);
    return allows(&c->info, value->numbers[0]) ? PXF_OK : refuse(c, value);
}

static pxf_status check_numbers(checker *c, const pxf_setting *value)
{
    if (value->form != PXF_FORM_LIST)
        return check_number(c, value);
    for (int32_t i = 0; i < value->item_count; i++) {
        const pxf_setting *item = &value->items[i];
        PXF_TRY(check_numbers(c, item));
        if (item->item_count != value->items->item_count || item->count != value->items->count) {
            c->blamed = item->at;
            return pxf_fail(
                c->error, PXF_ERROR_CHAIN,
                "the rows of %s must be lists of one length: this differs from the first",
                c->info.name);
        }
    }
    return value->count ? PXF_OK : refuse(c, value);
}

static pxf_status check_colour(checker *c, pxf_setting *value)
{
    double rgba[4] = {0, 0, 0, 1};
    if (value->form == PXF_FORM_NUMBER && takes_any_samples(&c->info)) {
        PXF_TRY(check_number(c, value));
        rgba[0] = rgba[1] = rgba[2] = value->numbers[0];
    } else if (value->text && !pxf_colour_parse(value->text, rgba)) {
        return refuse(c, value);
    }
    if (!value->text) {
        PXF_TRY(read_numbers(c, value));
        PXF_TRY(check_numbers(c, value));
        if (value->count != value->item_count || value->count < 3 || value->count > 4)
            return refuse(c, value);
        memcpy(rgba, value->numbers, (size_t)value->count * sizeof *rgba);
    }
    return set_numbers(c, value, rgba, 4);
}

static pxf_status check_list(checker *c, pxf_setting *value)
{
    int32_t length = c->info.length;
    double rgba[4];
    if ((length == 3 || length == 4) && value->text && pxf_colour_parse(value->text, rgba))
        return set_numbers(c, value, rgba, length);
    if (c->info.has_rows && value->form == PXF_FORM_LIST && !value->item_count)
        return PXF_OK;
    PXF_TRY(read_numbers(c, value));
    PXF_TRY(check_numbers(c, value));
    return length && value->count != length ? refuse(c, value) : PXF_OK;
}

static pxf_status check_bool(checker *c, pxf_setting *value)
{
    static const char *const spellings[] = {"false", "true", "0", "1", "False", "True"};
    for (size_t i = 0; i < PXF_COUNT(spellings); i++)
        if (strcmp(value->text, spellings[i]) == 0)
            return set_numbers(c, value, &(double){(double)(i % 2)}, 1);
    return refuse(c, value);
}

static pxf_status check_path(checker *c, pxf_setting *value)
{
    bool bound = c->info.kind == PXF_PARAM_IMAGE && value->text[0] == '$';
    if (!value->text[bound])
        return refuse(c, value);
    if (bound)
        return PXF_OK;
    pxf_text path = {0};
    if (c->directory && c->directory[0] == '$' && value->text[0] != '/')
        pxf_text_add(&path, "./");
    pxf_path_join(&path, c->directory, value->text);
    value->form = PXF_FORM_STRING;
    value->text = path.failed ? NULL : pxf_arena_string(c->arena, path.data, path.length);
    pxf_text_free(&path);
    return value->text ? PXF_OK : pxf_fail_memory(c->error, "a file's name");
}

static pxf_param_info with_range(pxf_param_info info)
{
    if (info.min == info.max) {
        info.min = info.kind == PXF_PARAM_COLOR ? 0 : -FLT_MAX;
        info.max = info.kind == PXF_PARAM_COLOR ? 1 : FLT_MAX;
    }
    info.min = fmax(info.min, -FLT_MAX);
    info.max = fmin(info.max, FLT_MAX);
    return info;
}

static pxf_status check_one(checker *c, pxf_setting *value);

static pxf_param_info start_colour(void)
{
    return with_range((pxf_param_info){.name = "start", .kind = PXF_PARAM_COLOR});
}

static pxf_status check_previous(checker *c, pxf_setting *value)
{
    pxf_setting *items = (pxf_setting *)value->items, *start = &items[1];
    PXF_TRY(check_path(c, &items[0]));
    if (c->scope)
        c->scope->uses |= PXF_USES_PREVIOUS;
    if (value->item_count == 1)
        return PXF_OK;
    double rgba[4];
    checker of_start = *c;
    if (!pxf_setting_is_picture(start) || pxf_colour_parse(start->text, rgba) ||
        (start->form == PXF_FORM_WORD && !strpbrk(start->text, "$./")))
        of_start.info = start_colour();
    /* It serves for one frame, so is not worth working out. */
    if (start->form == PXF_FORM_LIST)
        of_start.scope = NULL;
    const pxf_status status = check_one(&of_start, start);
    c->blamed = of_start.blamed;
    return status;
}

/* CSS and ImageMagick write '-' where a choice has '_'. */
static bool spells(const char *text, const char *choice)
{
    while (*choice && (*text == *choice || (*text == '-' && *choice == '_')))
        text++, choice++;
    return !*text && !*choice;
}

static pxf_status check_one(checker *c, pxf_setting *value)
{
    pxf_param_kind kind = c->info.kind;
    if (value->form == PXF_FORM_PREVIOUS)
        return kind == PXF_PARAM_IMAGE ? check_previous(c, value) : refuse(c, value);
    if (value->form == PXF_FORM_FORMULA && kind >= PXF_PARAM_TEXT)
        return refuse(c, value);
    if (kind == PXF_PARAM_COLOR)
        return check_colour(c, value);
    /* A shader's labels may be digits, which must not hide the numbers themselves. */
    const bool may_be_choice = value->text && (kind == PXF_PARAM_CHOICE || !value->count);
    for (int32_t i = 0; may_be_choice && c->info.choices && c->info.choices[i]; i++) {
        if (spells(value->text, c->info.choices[i])) {
            value->text = c->info.choices[i];
            value->choice = i;
            return PXF_OK;
        }
    }
    if (kind == PXF_PARAM_LIST)
        return check_list(c, value);
    if (!value->text)
        return refuse(c, value);
    switch (kind) {
    case PXF_PARAM_BOOL:
        return check_bool(c, value);
    case PXF_PARAM_CHOICE:
        return refuse(c, value);
    case PXF_PARAM_TEXT:
        return PXF_OK;
    case PXF_PARAM_FILE:
    case PXF_PARAM_IMAGE:
        return check_path(c, value);
    default:
        PXF_TRY(read_numbers(c, value));
        return check_number(c, value);
    }
}

static pxf_status check_value(checker *c, const pxf_param *param, pxf_setting *value)
{
    if (param->anything && param->info.kind != PXF_PARAM_IMAGE)
        c->scope = NULL;
    if (param->anything && !(param->info.kind == PXF_PARAM_IMAGE && pxf_setting_is_picture(value)))
        return read_numbers(c, value);
    if (value->text && pxf_param_names_file(param, value->text))
        return check_path(c, value);
    if (!param->several || value->form != PXF_FORM_LIST)
        return check_one(c, value);
    if (param->info.kind == PXF_PARAM_NUMBER) {
        PXF_TRY(check_list(c, value));
        return value->items->form == PXF_FORM_LIST ? refuse(c, value) : PXF_OK;
    }
    for (int32_t i = 0; i < value->item_count; i++)
        PXF_TRY(check_one(c, (pxf_setting *)&value->items[i]));
    return PXF_OK;
}

pxf_status pxf_setting_check(const pxf_param *param, const pxf_setting *written, pxf_scope *scope,
                             const char *directory, pxf_arena *arena, pxf_setting *setting,
                             pxf_error *error)
{
    checker c = {with_range(param->info), scope, directory, arena, written->at, error};
    pxf_status status = copy_value(&c, written, setting);
    if (status == PXF_OK)
        status = check_value(&c, param, setting);
    setting->given = true;
    setting->at = c.blamed;
    return status;
}

static pxf_status refuse_result(const pxf_param_info *info, const pxf_setting *value, double number,
                                const pxf_site *site, pxf_error *error)
{
    pxf_text message = {0};
    pxf_text_printf(&message, "%s must be ", info->name);
    describe_allowed(info, &message);
    pxf_text_add(&message, ", but ");
    pxf_text_cite(&message, value->text, strlen(value->text));
    pxf_text_printf(&message, " is %g", isnan(number) ? fabs(number) : number);
    if (value->uses & PXF_USES_SIZE)
        pxf_text_printf(&message, " for a %dx%d image", site->width, site->height);
    if (value->uses & PXF_USES_CLOCK)
        pxf_text_printf(&message, " at %g s, in frame %lld", site->scope->moment.clock.time,
                        (long long)site->scope->moment.clock.frame);
    return pxf_fail_text(error, PXF_ERROR_CHAIN, &message);
}

pxf_status pxf_setting_compute(const pxf_param *param, pxf_setting *setting, pxf_site *site,
                               pxf_error *error)
{
    if (!setting->uses)
        return PXF_OK;
    if (!setting->formula) {
        for (int32_t i = 0; i < setting->item_count; i++)
            PXF_TRY(pxf_setting_compute(param, (pxf_setting *)&setting->items[i], site, error));
        gather_numbers(setting);
        return PXF_OK;
    }
    const pxf_param_info info = with_range(param->info);
    double number = pxf_arithmetic_compute(setting, site);
    if (info.kind == PXF_PARAM_INTEGER || param->whole)
        number = round(number);
    if (!allows(&info, number) && !(site->trial && setting->uses & PXF_USES_IMAGE))
        return refuse_result(&info, setting, number, site, error);
    *(double *)setting->numbers =
        allows(&info, number) ? number : fmin(fmax(1, info.min), info.max);
    return PXF_OK;
}

pxf_status pxf_setting_read_files(const pxf_setting *setting, pxf_resolver *resolver,
                                  pxf_error *error)
{
    for (int32_t i = 0; i < setting->item_count; i++)
        PXF_TRY(pxf_setting_read_files(&setting->items[i], resolver, error));
    int32_t source;
    pxf_image shape;
    return setting->form == PXF_FORM_STRING && setting->text[0] != '$' && !setting->count
               ? resolver->open_image(resolver, setting->text, PXF_GIVEN, &source, &shape, error)
               : PXF_OK;
}

pxf_status pxf_setting_default(const pxf_param *param, pxf_arena *arena, pxf_setting *setting,
                               pxf_error *error)
{
    const char *text = param->info.default_text;
    *setting = (pxf_setting){.choice = -1};
    if (param->info.required) {
        pxf_text message = {0};
        pxf_param_info info = with_range(param->info);
        pxf_text_printf(&message, "%s is missing: give ", info.name);
        describe_allowed(&info, &message);
        return pxf_fail_text(error, PXF_ERROR_CHAIN, &message);
    }
    if (!text)
        return PXF_OK;
    pxf_setting written;
    pxf_status status =
        pxf_syntax_read_value((pxf_chain_source){text, strlen(text)}, arena, &written, error);
    if (status == PXF_OK)
        status = pxf_setting_check(param, &written, NULL, NULL, arena, setting, error);
    if (status != PXF_OK)
        pxf_error_prefix(error, "the default of %s", param->info.name);
    setting->given = false;
    return status;
}
