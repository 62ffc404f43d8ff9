#include "base/system.h"

#include "base/quota.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20 };

double pxf_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

int64_t pxf_process_id(void)
{
    return getpid();
}

uint64_t pxf_entropy(void)
{
    uint64_t bits = 0;
    getentropy(&bits, sizeof bits);
    return bits;
}

/* A container's limits are read once: that takes several files, and longer than decoding a small
 * image. Threads that race to be first all store the same number. */
int32_t pxf_core_count(void)
{
#ifdef __linux__
    static _Atomic int32_t quota;
    if (!quota)
        quota = pxf_quota_cores("", INT32_MAX);
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return PXF_MIN(CPU_COUNT(&allowed), quota);
#endif
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (int32_t)count : 1;
}

uint64_t pxf_physical_memory(void)
{
    static _Atomic uint64_t bytes;
    if (!bytes) {
        long pages = sysconf(_SC_PHYS_PAGES), page_bytes = sysconf(_SC_PAGESIZE);
        if (pages > 0 && page_bytes > 0)
            bytes = pxf_quota_memory("", (uint64_t)pages * (uint64_t)page_bytes);
    }
    return bytes;
}

bool pxf_thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
    sigset_t blocked, previous;
    sigfillset(&blocked);
    for (size_t i = 0; i < PXF_COUNT(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &previous);
    bool started = pthread_create(thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return started;
}

void *pxf_pixels_alloc(size_t bytes)
{
    bool large = bytes >= (size_t)2 * HUGE_PAGE;
    void *pixels;
    if (posix_memalign(&pixels, large ? HUGE_PAGE : 64, bytes ? bytes : 1) != 0)
        return NULL;
#ifdef MADV_HUGEPAGE
    if (large)
        madvise(pixels, bytes, MADV_HUGEPAGE);
#endif
    return pixels;
}

bool pxf_gpu_likely(void)
{
#ifdef __linux__
    static const char *const nodes[] = {"/dev/nvidiactl", "/dev/dri/renderD128", "/dev/kfd",
                                        "/dev/dxg", "/dev/mali0"};
    for (size_t i = 0; i < PXF_COUNT(nodes); i++)
        if (access(nodes[i], F_OK) == 0)
            return true;
    return false;
#else
    return true;
#endif
}

pxf_status pxf_file_read(const char *path, size_t limit, pxf_text *content, pxf_error *error)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return pxf_fail(error, PXF_ERROR_IO, "%s: %s", path, strerror(errno));
    char chunk[16384];
    size_t total = 0;
    pxf_text_append(content, "", 0);
    for (size_t got; total <= limit && (got = fread(chunk, 1, sizeof chunk, file)) > 0;
         total += got)
        pxf_text_append(content, chunk, got);
    int cause = ferror(file) ? errno : 0;
    fclose(file);
    if (cause)
        return pxf_fail(error, PXF_ERROR_IO, "%s: %s", path, strerror(cause));
    if (total > limit)
        return pxf_fail(error, PXF_ERROR_LIMIT, "%s: larger than the limit of %zu bytes", path,
                        limit);
    return content->failed ? pxf_fail_memory(error, path) : PXF_OK;
}

void pxf_path_join(pxf_text *joined, const char *directory, const char *path)
{
    if (path[0] != '/' && directory && directory[0]) {
        pxf_text_add(joined, directory);
        if (directory[strlen(directory) - 1] != '/')
            pxf_text_add(joined, "/");
    }
    pxf_text_add(joined, path);
}

void pxf_path_absolute(pxf_text *absolute, const char *path)
{
    char current[PATH_MAX];
    pxf_path_join(absolute, getcwd(current, sizeof current), path);
}

void *pxf_library_open(const char *name)
{
    return dlopen(name, RTLD_LAZY | RTLD_LOCAL);
}

bool pxf_library_find(void *library, const char *name, void *function)
{
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

void pxf_own_folder(char folder[PATH_MAX])
{
    static const char anchor = 0;
    Dl_info found;
    bool is_library = dladdr(&anchor, &found) && strstr(found.dli_fname, ".so");
    char *slash = realpath(is_library ? found.dli_fname : "/proc/self/exe", folder)
                      ? strrchr(folder, '/')
                      : NULL;
    *(slash ? slash : folder) = '\0';
}

/* `chosen` is the only folder to look in, or NULL. */
static pxf_status load_module(const char *chosen, const char *name, const char *entry,
                              const char *advice, void *function, pxf_error *error)
{
    char own[PATH_MAX];
    pxf_own_folder(own);
    const char *places[][2] = {{own, "/pixfuse-modules"},
                               {own, "/" PXF_MODULES_FROM_PROGRAMS},
                               {PXF_MODULES_INSTALLED, ""}};
    for (size_t i = 0; i < (chosen ? 1 : PXF_COUNT(places)); i++) {
        char path[2 * PATH_MAX];
        snprintf(path, sizeof path, "%s%s/pixfuse-%s.so", chosen ? chosen : places[i][0],
                 chosen ? "" : places[i][1], name);
        if (access(path, F_OK) != 0)
            continue;
        void *module = pxf_library_open(path);
        if (module && pxf_library_find(module, entry, function))
            return PXF_OK;
        return pxf_fail(error, PXF_ERROR_UNSUPPORTED, "the %s module does not load (%s): %s", name,
                        dlerror(), advice);
    }
    return pxf_fail(error, PXF_ERROR_UNSUPPORTED, "the %s module is not installed: %s", name,
                    advice);
}

/* Entries that were found, so that each further file of a module's format need not take the
 * dynamic loader's global lock. The list only grows, as modules stay loaded. */
typedef struct known_entry {
    struct known_entry *next;
    void (*function)(void);
    char key[];
} known_entry;

static _Atomic(known_entry *) known_entries;

static void remember_entry(const char *key, const void *function)
{
    size_t key_size = strlen(key) + 1;
    known_entry *known = malloc(sizeof *known + key_size);
    if (!known)
        return;
    memcpy((void *)&known->function, function, sizeof known->function);
    memcpy(known->key, key, key_size);
    known->next = known_entries;
    while (!atomic_compare_exchange_weak(&known_entries, &known->next, known))
        continue;
}

pxf_status pxf_module_open(const char *name, const char *entry, const char *advice, void *function,
                           pxf_error *error)
{
    const char *chosen = getenv("PIXFUSE_MODULES");
    char key[PATH_MAX];
    snprintf(key, sizeof key, "%s %s%s%s", name, entry, chosen ? " " : "", chosen ? chosen : "");
    for (const known_entry *known = known_entries; known; known = known->next)
        if (strcmp(known->key, key) == 0) {
            memcpy(function, (const void *)&known->function, sizeof known->function);
            return PXF_OK;
        }
    PXF_TRY(load_module(chosen, name, entry, advice, function, error));
    remember_entry(key, function);
    return PXF_OK;
}
