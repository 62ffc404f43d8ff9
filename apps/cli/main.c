#include "options.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const cli_command commands[] = {
    {"run", CLI_RUN, cli_run, 0, INT32_MAX, "[INPUT...] [-f CHAIN] -o OUTPUT",
     "Filter images, folders, a video or a camera",
     "Without -f it converts. Without input it starts from black of --size.\n"
     "- is standard input or output. In OUTPUT, {name} is the input's name with its\n"
     "subfolders, {ext} its extension, and %04d a frame's number; {{ and %% are literal.\n"
     "--save takes such names too, and with it -o may be left out.\n\n"
     "  pixfuse run photo.jpg -f 'gamma(2.2) | blur3 | gray' -o out.png\n"
     "  pixfuse run photos/ -f 'thumbnail(1024) | sharpen' -o 'small/{name}.webp'\n"
     "  pixfuse run clip.mp4 -f 'gamma(1.4) | sharpen' -o out.mp4\n"},
    {"view", CLI_VIEW, NULL, 0, 1, "[FILE...] [-f CHAIN]", "Tune a chain in a live window",
     "The input is an image, a video or a camera; without one, a test card.\n"
     "Shaders, kernels, .cube tables and chain files become steps, before those of -f.\n\n"
     "  pixfuse view photo.jpg -f 'gamma(2.2) | sharpen'\n"
     "  pixfuse view effect.glsl\n"},
    {"plan", CLI_PLAN, cli_plan, 0, 1, "[INPUT] -f CHAIN",
     "Print the passes that a chain is fused into",
     "Without input it plans for RGB8 of --size, by default 1920x1080.\n\n"
     "  pixfuse plan -f 'gamma(2.2) | blur3 | gray' --device opencl --source\n"},
    {"bench", CLI_BENCH, cli_bench, 0, 1, "[INPUT] -f CHAIN", "Time a chain on a device",
     "Without input it runs on random RGB8 of --size, by default 1920x1080. 'compute'\n"
     "has the pixels on the device already, and 'total' goes from host memory to host\n"
     "memory. Both are medians.\n\n"
     "  pixfuse bench -f 'blur(2)' --size 3840x2160 --device cpu\n"},
    {"compare", CLI_COMPARE, cli_compare, 2, 2, "A B", "Measure how two images differ",
     "Prints the largest and the mean difference in 8-bit codes, and the PSNR. Exits\n"
     "with 1 if the largest is above --tolerance, or if the sizes differ.\n"},
    {"info", CLI_INFO, cli_info, 1, 1, "FILE", "Describe an image, video, camera, kernel or shader",
     "For an image it gives the size of the upright picture, and lists what else the\n"
     "file holds, with what 'run' would keep of that in the same format.\n"},
    {"devices", CLI_DEVICES, cli_devices, 0, 0, "", "List the devices and the cameras",
     "The first column is what --device takes, or for a camera the input to name.\n"},
    {"filters", CLI_FILTERS, cli_filters, 0, 1, "[NAME]", "List the filters, or describe one",
     "A chain is filters joined by |, each as name or name(value, key=value).\n"},
};

static void print_overview(FILE *to)
{
    fputs("Usage: pixfuse COMMAND [OPTIONS]\n\n"
          "Fused image filter chains on CUDA, OpenCL, OpenGL compute and SIMD CPUs.\n\nCommands:\n",
          to);
    for (size_t i = 0; i < CLI_COUNT(commands); i++)
        fprintf(to, "  %-9s %s\n", commands[i].name, commands[i].summary);
    fputs("\n  pixfuse run photo.jpg -f 'gamma(2.2) | blur3 | gray' -o out.png\n\n"
          "'pixfuse COMMAND --help' lists a command's options, and 'pixfuse --version' the "
          "version.\nExit status: 0 all done; 1 a file, kernel or device failed; 2 a wrong command "
          "or chain.\n",
          to);
}

static int print_help(const cli_command *command)
{
    printf("Usage: pixfuse %s %s\n\n%s.\n%s\nOptions:\n", command->name, command->usage,
           command->summary, command->details);
    cli_options_print(command);
    return CLI_DONE;
}

static bool asks_for_help(const char *word)
{
    return word && (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0);
}

/* The window is a program of its own, so that no other command loads its toolkit. `argv` starts at
 * the word "view". */
static int start_viewer(char **argv)
{
    char self[PATH_MAX] = "";
    char *slash = readlink("/proc/self/exe", self, sizeof self - 1) > 0 ? strrchr(self, '/') : NULL;
    char *viewer = cli_format("%.*spixfuse-view", slash ? (int)(slash - self + 1) : 0, self);
    argv[0] = viewer;
    execvp(viewer, argv);
    if (errno == ENOENT)
        cli_say("the viewer is not installed: there is no %s. It is built where GTK 4 "
                "(libgtk-4-dev) is found",
                viewer);
    else
        cli_say("cannot start %s: %s", viewer, strerror(errno));
    free(viewer);
    return CLI_FAILED;
}

static int execute(const cli_command *command, char **argv)
{
    /* A closed pipe and a file size limit are then failed writes, with a message. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    setenv("SVT_LOG", "1", 0); /* or this AV1 encoder prints its settings */
    cli_args args;
    int status = cli_args_parse(command, argv, &args);
    if (status == CLI_DONE)
        status = args.help ? print_help(command) : cli_guard(&args, command->run);
    cli_args_free(&args);
    return status;
}

static int dispatch(char **argv)
{
    if (strcmp(argv[0], "--version") == 0 || strcmp(argv[0], "-V") == 0) {
        printf("pixfuse %s\n", pxf_version());
        return CLI_DONE;
    }
    bool help = asks_for_help(argv[0]) || strcmp(argv[0], "help") == 0;
    if (help && !argv[1]) {
        print_overview(stdout);
        return CLI_DONE;
    }
    cli_nearest nearest = {.word = argv[help]};
    for (const cli_command *each = commands; each < commands + CLI_COUNT(commands); each++) {
        if (strcmp(each->name, nearest.word) != 0)
            cli_nearest_offer(&nearest, each->name);
        else if (help || asks_for_help(argv[1]))
            return print_help(each);
        else
            return each->run ? execute(each, argv + 1) : start_viewer(argv);
    }
    return cli_unknown("command", &nearest, "'pixfuse --help' lists the commands");
}

/* A file that was given the number of a closed standard stream would get what is printed. These
 * stand-ins are open the wrong way round, so that using them still fails. */
static bool occupy_standard_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 &&
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY) != stream)
            return false;
    return true;
}

int main(int argc, char **argv)
{
    if (!occupy_standard_streams())
        return cli_fail(CLI_FAILED, "a standard stream is closed, and /dev/null cannot stand in");
    if (argc < 2) {
        print_overview(stderr);
        return CLI_USAGE;
    }
    int status = dispatch(argv + 1);
    if (fflush(stdout) != 0 || ferror(stdout))
        return errno == EPIPE
                   ? CLI_FAILED
                   : cli_fail(CLI_FAILED, "cannot write to standard output: %s", strerror(errno));
    return status;
}
