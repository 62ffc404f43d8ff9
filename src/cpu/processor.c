#include "cpu/processor.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const level_names[] = {"portable", "avx2", "avx512", "avx512"};

/* A core's part of the second cache is taken to be within these bounds. */
enum { LEAST_CACHE_BYTES = 256 << 10, MOST_CACHE_BYTES = 2 << 20 };

#ifdef __x86_64__

#include <cpuid.h>
#include <xmmintrin.h>

/* Older compilers' __builtin_cpu_supports does not know it. */
static bool has_f16c(void)
{
    unsigned a, b, c, d;
    return __get_cpuid(1, &a, &b, &c, &d) && c & bit_F16C;
}

pxf_level pxf_level_detect(void)
{
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi") || !__builtin_cpu_supports("bmi2") || !has_f16c())
        return PXF_LEVEL_PORTABLE;
    if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512bw") ||
        !__builtin_cpu_supports("avx512dq") || !__builtin_cpu_supports("avx512vl"))
        return PXF_LEVEL_AVX2;
    return __builtin_cpu_supports("avx512vbmi") ? PXF_LEVEL_VBMI : PXF_LEVEL_AVX512;
}

void pxf_rows_fill(pxf_rows *rows, pxf_level level)
{
    pxf_rows_portable(rows);
    if (level >= PXF_LEVEL_AVX2)
        pxf_rows_avx2(rows);
    if (level >= PXF_LEVEL_AVX512)
        pxf_rows_avx512(rows);
    if (level >= PXF_LEVEL_VBMI)
        pxf_rows_vbmi(rows);
    rows->reads_ahead = __builtin_cpu_is("amd");
    unsigned a, b, c = 0, d;
    __get_cpuid(0x80000006, &a, &b, &c, &d);
    rows->cache_bytes =
        PXF_MIN(PXF_MAX((int32_t)(c >> 16 << 10), LEAST_CACHE_BYTES), MOST_CACHE_BYTES);
}

static void name_processor(char *name, size_t size)
{
    unsigned int words[13] = {0};
    for (unsigned int i = 0; i < 3; i++)
        __cpuid(0x80000002 + i, words[4 * i], words[4 * i + 1], words[4 * i + 2], words[4 * i + 3]);
    const char *brand = (const char *)words + strspn((const char *)words, " ");
    int length = (int)strlen(brand);
    while (length && brand[length - 1] == ' ')
        length--;
    snprintf(name, size, "%.*s", length ? length : 6, length ? brand : "x86-64");
}

uint64_t pxf_float_mode_enter(void)
{
    enum { DENORMALS_ARE_ZERO = 0x40 };
    unsigned int mode = _mm_getcsr();
    _mm_setcsr((mode & _MM_EXCEPT_MASK) | _MM_MASK_MASK | _MM_FLUSH_ZERO_ON | DENORMALS_ARE_ZERO);
    return mode;
}

void pxf_float_mode_leave(uint64_t mode)
{
    _mm_setcsr((unsigned int)mode);
}

void pxf_streams_finish(void)
{
    _mm_sfence();
}

#else

pxf_level pxf_level_detect(void)
{
    return PXF_LEVEL_PORTABLE;
}

void pxf_rows_fill(pxf_rows *rows, pxf_level level)
{
    (void)level;
    pxf_rows_portable(rows);
    rows->reads_ahead = false;
    rows->cache_bytes = 2 * LEAST_CACHE_BYTES;
}

static void name_processor(char *name, size_t size)
{
    snprintf(name, size, "CPU");
}

uint64_t pxf_float_mode_enter(void)
{
    return 0;
}

void pxf_float_mode_leave(uint64_t mode)
{
    (void)mode;
}

void pxf_streams_finish(void)
{
}

#endif

pxf_status pxf_cpu_create(pxf_cpu **cpu, pxf_error *error)
{
    *cpu = NULL;
    const char *cap = getenv("PIXFUSE_CPU");
    int32_t level = PXF_LEVEL_VBMI;
    while (cap && *cap && level >= 0 && strcmp(cap, level_names[level]) != 0)
        level--;
    if (level < 0)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "PIXFUSE_CPU is \"%s\": it must be portable, avx2 or avx512", cap);
    pxf_cpu *made = calloc(1, sizeof *made);
    if (!made)
        return pxf_fail_memory(error, "the CPU device");
    made->level = PXF_MIN((pxf_level)level, pxf_level_detect());
    pxf_rows_fill(&made->rows, made->level);
    *cpu = made;
    return PXF_OK;
}

void pxf_cpu_destroy(pxf_cpu *cpu)
{
    free(cpu);
}

void pxf_cpu_describe(const pxf_cpu *cpu, pxf_device_info *info)
{
    name_processor(info->name, sizeof info->name);
    snprintf(info->driver, sizeof info->driver, "%s", level_names[cpu->level]);
}
