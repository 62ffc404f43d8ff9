/* Values that hosts always fill, known by their whole name and a type that fits. */
#include "kernels/values.h"

#include <string.h>

typedef enum quantity { WIDTH, HEIGHT, SIZE, TEXEL, CHANNELS, TIME, FRAME } quantity;

typedef struct pxf_automatic {
    const char *description;
    quantity quantity;
    bool of_input;
    const char *names; /* each between spaces */
} pxf_automatic;

#define OUTPUT_NAMES(what)                                                                         \
    " img" what " image" what " tex" what " texture" what " frame" what " screen" what " out" what \
    " output" what " dst" what " dest" what " result" what " target" what " "
#define INPUT_NAMES(what) " in" what " input" what " src" what " source" what " "

static const pxf_automatic automatics[] = {
    {"frame", FRAME, false, " frame frameindex framenumber framenum framecount "},
    {"width", WIDTH, false, " w width cols numcols imgw imagew" OUTPUT_NAMES("width")},
    {"height", HEIGHT, false, " h height rows numrows imgh imageh" OUTPUT_NAMES("height")},
    {"size", SIZE, false,
     " size resolution res dims dimensions rastersize" OUTPUT_NAMES("size")
         OUTPUT_NAMES("resolution") OUTPUT_NAMES("dims") OUTPUT_NAMES("dimensions")},
    {"input width", WIDTH, true, INPUT_NAMES("width")},
    {"input height", HEIGHT, true, INPUT_NAMES("height")},
    {"input size", SIZE, true, INPUT_NAMES("size") INPUT_NAMES("resolution")},
    {"texel size", TEXEL, true, " texelsize maintextexelsize" INPUT_NAMES("texelsize")},
    {"channels", CHANNELS, true, " channels nchannels numchannels channelcount "},
    {"time", TIME, false, " time "},
};

static bool fits(quantity wanted, const pxf_numbers *type)
{
    if (type->columns != 1 || type->length != 1 || type->kind == PXF_BOOLEAN)
        return false;
    bool real = type->kind == PXF_REAL;
    switch (wanted) {
    case SIZE:
        return type->rows == 2 || (real && type->rows > 2);
    case TEXEL:
        return real && type->rows % 2 == 0;
    case TIME:
        return real && (type->rows == 1 || type->rows == 4);
    case CHANNELS:
        return !real && type->rows == 1;
    default:
        return type->rows == 1;
    }
}

/* FFmpeg's program_opencl passes the destination, the frame's index, and then the sources. */
static bool is_ffmpeg_index(const pxf_entry *entry, int32_t index)
{
    const pxf_variable *all = entry->variables;
    return entry->source->language == PXF_OPENCL_C && index == 1 &&
           all[0].info.kind == PXF_VARIABLE_IMAGE && all[0].info.written &&
           all[1].numbers.kind != PXF_REAL && strcmp(all[1].info.name, "index") == 0;
}

static const pxf_automatic *find_name(const char *name, const pxf_numbers *type)
{
    char key[40] = " ";
    size_t length = 1;
    for (; *name && length < sizeof key - 2; name++)
        if (*name != '_')
            key[length++] = (char)(*name >= 'A' && *name <= 'Z' ? *name | 0x20 : *name);
    key[length] = ' ';
    for (size_t i = 0; length > 1 && i < PXF_COUNT(automatics); i++)
        if (strstr(automatics[i].names, key) && fits(automatics[i].quantity, type))
            return &automatics[i];
    return NULL;
}

const pxf_automatic *pxf_automatic_find(const pxf_entry *entry, int32_t index)
{
    const pxf_variable *variable = &entry->variables[index];
    if (is_ffmpeg_index(entry, index))
        return find_name("frame", &variable->numbers);
    /* The whole name must match: the `width` of some struct is not the image's. Leading
     * underscores and a prefix such as the u of uTime do not count. */
    const char *name = variable->info.name;
    name += strspn(name, "_");
    const pxf_automatic *found = find_name(name, &variable->numbers);
    return found || !name[0] || !strchr("uigUIG", name[0])
               ? found
               : find_name(name + 1, &variable->numbers);
}

const char *pxf_automatic_name(const pxf_automatic *automatic)
{
    return automatic->description;
}

void pxf_automatic_fill(const pxf_variable *variable, const pxf_launch *launch, double numbers[4])
{
    const pxf_image *image = variable->automatic->of_input ? &launch->input : &launch->output;
    double width = image->width, height = image->height, time = launch->clock.time;
    int32_t rows = variable->numbers.rows;
    /* The values of four numbers follow Unity's conventions, and the size of three Shadertoy's. */
    const double all[][4] = {
        [WIDTH] = {width},
        [HEIGHT] = {height},
        [SIZE] = {width, height, rows == 3 ? 1 : 1 / width, 1 / height},
        [TEXEL] = {1 / width, 1 / height, width, height},
        [CHANNELS] = {pxf_texel_samples(image)},
        [TIME] = {rows == 4 ? time / 20 : time, time, time * 2, time * 3},
        [FRAME] = {(double)launch->clock.frame},
    };
    memcpy(numbers, all[variable->automatic->quantity], sizeof all[0]);
}
