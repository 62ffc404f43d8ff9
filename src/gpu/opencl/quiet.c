/* PoCL's and NVIDIA's compilers count their errors on standard error, even those of a first try. */
#include "gpu/opencl/opencl.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t diverted = PTHREAD_MUTEX_INITIALIZER;

/* Such as "1 warning and 2 errors generated." */
static bool is_count(const char *line, size_t length)
{
    static const char END[] = " generated.\n";
    return line[0] >= '1' && line[0] <= '9' && length > strlen(END) &&
           strcmp(line + length - strlen(END), END) == 0;
}

static void pass_on(FILE *held)
{
    char *line = NULL;
    size_t room = 0;
    if (fseek(held, 0, SEEK_SET) != 0)
        return;
    for (ssize_t length; (length = getline(&line, &room, held)) > 0;)
        if (!is_count(line, (size_t)length) && write(STDERR_FILENO, line, (size_t)length) < 0)
            break;
    free(line);
}

cl_int pxf_cl_build_quietly(const pxf_cl *cl, cl_program program, const char *options)
{
    const bool mine = pthread_mutex_trylock(&diverted) == 0;
    const int real = mine ? fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;
    FILE *held = real >= 0 ? tmpfile() : NULL;
    const bool quiet = held && dup2(fileno(held), STDERR_FILENO) >= 0;
    const cl_int code = cl->BuildProgram(program, 1, &cl->device, options, NULL, NULL);
    if (quiet && dup2(real, STDERR_FILENO) >= 0)
        pass_on(held);
    if (held)
        fclose(held);
    if (real >= 0)
        close(real);
    if (mine)
        pthread_mutex_unlock(&diverted);
    return code;
}
