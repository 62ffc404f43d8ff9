#include "kernels/programs.h"

#include <string.h>

static program_language language;

static const char *const files[] = {"program.cl", "program.cu", "program.comp", "program.compute"};

bool program_use(program_language chosen)
{
    language = chosen;
    if (language == CUDA)
        return kernel_use_cuda();
    kernel_device(language == OPENCL ? "opencl" : "opengl");
    return true;
}

static const char *replace(const char *text, const char *word, const char *by)
{
    const char *at = strstr(text, word);
    return at ? test_format("%.*s%s%s", (int)(at - text), text, by,
                            replace(at + strlen(word), word, by))
              : text;
}

/* GLSL stores by a call. */
static const char *spell_stores(const char *text, const char *name)
{
    const char *start = test_format("%s@ = ", name), *at = strstr(text, start);
    if (!at)
        return text;
    const char *value = at + strlen(start), *end = strchr(value, ';');
    return test_format("%.*simageStore(%s, ivec2(x, y), vec4(%.*s))%s", (int)(at - text), text,
                       name, (int)(end - value), value, spell_stores(end, name));
}

static const char *spell_body(const char *body)
{
    static const char *const pictures[] = {"Source", "Mask", "State", "Spare", "Result"};
    static const char *const adds[] = {"atomic_add(&", "atomicAdd(&", "atomicAdd(",
                                       "InterlockedAdd("};
    for (size_t i = 0; i < TEST_COUNT(pictures); i++) {
        const char *name = pictures[i];
        body = replace(language == GLSL ? spell_stores(body, name) : body, test_format("%s@", name),
                       language == GLSL   ? test_format("imageLoad(%s, ivec2(x, y)).r", name)
                       : language == HLSL ? test_format("%s[int2(x, y)]", name)
                                          : test_format("%s[y * width + x]", name));
    }
    return replace(body, "ADD(", adds[language]);
}

static const char *arguments_of(const char *body)
{
    static const char *const all[][2] = {{"Source", "const float *"}, {"Mask", "const float *"},
                                         {"State", "float *"},        {"Spare", "float *"},
                                         {"Result", "float *"},       {"Bins", "uint *"},
                                         {"Sums", "float *"},         {"Items", "Item *"},
                                         {"gain", "float "},          {"count", "int "}};
    const char *list = "";
    for (size_t i = 0; i < TEST_COUNT(all); i++)
        if (strstr(body, all[i][0]))
            list = test_format("%s%s%s%s, ", list,
                               language == OPENCL && strchr(all[i][1], '*') ? "global " : "",
                               all[i][1], all[i][0]);
    return list;
}

static const char *spell_entry(const char *name, bool flat, const char *body)
{
    static const char *const places[][2] = {
        {"get_global_id(0)", "get_global_id(1)"},
        {"blockIdx.x * blockDim.x + threadIdx.x", "blockIdx.y * blockDim.y + threadIdx.y"},
        {"int(gl_GlobalInvocationID.x)", "int(gl_GlobalInvocationID.y)"},
        {"id.x", "id.y"}};
    const char *head =
        language == GLSL ? test_format("void %s()", name)
        : language == HLSL
            ? test_format("[numthreads(%s, 1)] void %s(uint3 id : SV_DispatchThreadID)",
                          flat ? "64, 1" : "8, 8", name)
            : test_format("%s void %s(%sint width, int height)",
                          language == CUDA ? "__global__" : "kernel", name, arguments_of(body));
    const char *second = flat ? ""
                              : test_format("int y = %s;\nif (x >= width || y >= height) return;\n",
                                            places[language][1]);
    return test_format("%s {\nint x = %s;\n%s%s\n}\n", head, places[language][0], second,
                       spell_body(body));
}

void program_write(const char *entries)
{
    static const char *const heads[] = {
        "#define uint(n) ((uint)(n))\n#define int(n) ((int)(n))\n#define float(n) ((float)(n))\n"
        "typedef struct { float weight; int tag; } Item;\n",
        "typedef unsigned uint;\nstruct Item { float weight; int tag; };\n",
        "#version 430\nlayout(local_size_x = 8, local_size_y = 8) in;\n"
        "struct Item { float weight; int tag; };\n"
        "layout(r32f) uniform readonly image2D Source;\nlayout(r32f) uniform readonly image2D "
        "Mask;\n"
        "layout(r32f) uniform image2D State;\nlayout(r32f) uniform image2D Spare;\n"
        "layout(r32f) uniform image2D Result;\n"
        "layout(std430) buffer B { uint Bins[]; };\nlayout(std430) buffer S { float Sums[]; };\n"
        "layout(std430) buffer I { Item Items[]; };\n"
        "uniform float gain;\nuniform int count;\nuniform int width;\nuniform int height;\n",
        "struct Item { float weight; int tag; };\n"
        "RWTexture2D<float> Source, Mask, State, Spare, Result;\n"
        "RWStructuredBuffer<uint> Bins;\nRWStructuredBuffer<float> Sums;\n"
        "RWStructuredBuffer<Item> Items;\nfloat gain;\nint count, width, height;\n"};
    const char *text = heads[language];
    for (const char *open; (open = strchr(entries, '{')); entries = strchr(open, '}') + 1) {
        entries += strspn(entries, " ");
        const int length = (int)strcspn(entries, "(");
        text = test_format("%s%s", text,
                           spell_entry(test_format("%.*s", length, entries),
                                       entries[length + 2] == ')',
                                       test_format("%.*s", (int)strcspn(open, "}") - 1, open + 1)));
    }
    kernel_file(files[language], text);
}

const char *program_step(const char *options)
{
    return test_format("kernel('%s'%s%s%s)", files[language],
                       language == OPENCL || language == CUDA ? ", layout=grayf" : "",
                       options[0] ? ", " : "", options);
}

pxf_chain *program_chain(const char *options)
{
    pxf_chain *chain;
    assert_ok(kernel_chain(program_step(options), &chain));
    return chain;
}

const pxf_image *program_run(pxf_chain *chain, const pxf_image *input)
{
    static test_image result;
    pxf_image shape;
    if (result.block)
        test_image_destroy(&result);
    result.block = NULL;
    assert_ok(pxf_chain_output(chain, input, &shape, &test_error));
    result = test_image_create(shape, TEST_ODD);
    assert_ok(pxf_chain_run(chain, input, &result.image, &test_error));
    return &result.image;
}

const void *program_array(pxf_chain *chain, const char *name, const char *type, const char *shape)
{
    static pxf_array *array;
    pxf_free(array);
    assert_ok(pxf_chain_read_array(chain, name, &array, &test_error));
    const char *found = "";
    size_t bytes = (size_t)array->number_bytes;
    for (int32_t axis = 0; axis < array->rank; axis++) {
        found = test_format("%s%s%lld", found, axis ? "x" : "", (long long)array->shape[axis]);
        bytes *= (size_t)array->shape[axis];
    }
    assert_string_equal(test_format("%c%d", array->kind, array->number_bytes), type);
    assert_string_equal(found, shape);
    assert_int_equal(array->bytes, bytes);
    return array->data;
}
