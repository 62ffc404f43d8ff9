/* Puts the declarations of a kernel and its body together, in the target's dialect. */
#include "gpu/gen/emit/emit.h"

#include <assert.h>

pxf_name pxf_emit_vector(pxf_generator *gen, const char *maker, const pxf_name *parts,
                         int32_t count)
{
    if (count == 1)
        return parts[0];
    if (count == 2)
        return TEXT("%s2(%s, %s)", maker, parts[0], parts[1]);
    return TEXT("%s4(%s, %s, %s, %s)", maker, parts[0], parts[1], parts[2], parts[3]);
}

void pxf_emit_shared(pxf_generator *gen, const char *type, int32_t vector, const char *name,
                     int32_t count)
{
    pxf_text_printf(&gen->shared, "%s %s%s %s[%d];\n",
                    gen->schedule.target.dialect->shared_qualifier, type,
                    vector == 1 ? "" : TEXT("%d", vector), name, count);
}

/* Finds the group's image and its place there, as pxf_slice describes. For most kernels, copying
 * the record at once was 6% faster than reading each word where it is used, on an H200, and 20%
 * under OpenGL. */
static const char batched_start[] =
    "  uint4 slice = IN4(b1, args.slices, GROUP_Y);\n"
    "  uint group_index = slice.y + UINT(GROUP_X);\n"
    "  bool spare_group = group_index >= slice.z;\n"
    "  %s\n"
    "%s\n"
    "  int group_y = INT(group_index / slice.w), group_x = INT(group_index) - group_y * "
    "INT(slice.w);\n";

static const char single_start[] = "  int group_x = GROUP_X, group_y = GROUP_Y;\n"
                                   "  bool spare_group = false;\n";

/* A spare group that may not leave repeats the image's last group: it stores the same pixels again,
 * and a reduction does not count it. */
static const char *spare_group_action(const pxf_target *target)
{
    return target->returns_early ? "if (spare_group) return;"
                                 : "group_index = min(group_index, slice.z - 1u);";
}

static void declare_record(const pxf_record_layout *layout, pxf_text *members)
{
    pxf_text_add(members, pxf_text_string(&layout->members));
    for (size_t i = (size_t)layout->word_count; i < pxf_record_bytes(layout) / sizeof(uint32_t);
         i++)
        pxf_text_printf(members, "  uint spare%zu;\n", i);
}

/* As pxf_launch_words has them. */
static void declare_arguments(const pxf_target *target, bool batched, pxf_text *members)
{
    pxf_text_add(members, "  uint slices, weights, iteration, spare;\n");
    for (int32_t i = 0; target->pointers && i < PXF_MAX_BUFFERS; i++)
        pxf_text_printf(members, "  uint low_b%d, high_b%d;\n", i, i);
    if (!batched)
        pxf_text_add(members, "  Record record;\n");
}

void pxf_kernel_set_source(const pxf_kernel_set *set, pxf_kernel_role role, bool batched,
                           pxf_text *source)
{
    const pxf_kernel_text *kernel = &set->kernels[role];
    assert(kernel->exists);
    pxf_text record = {0}, arguments = {0};
    declare_record(&set->layout, &record);
    declare_arguments(&kernel->target, batched, &arguments);
    pxf_outline outline = kernel->outline;
    outline.target = &kernel->target;
    outline.batched = batched;
    outline.record = pxf_text_string(&record);
    outline.arguments = pxf_text_string(&arguments);
    outline.shared = pxf_text_string(&kernel->shared);
    outline.vector_widths[PXF_BUFFER_DATA] |= batched ? 4 : 0;
    kernel->target.dialect->write_head(&outline, source);
    if (batched)
        pxf_text_printf(source, batched_start, spare_group_action(&kernel->target),
                        kernel->reads_record_late ? "#define p RECORD(slice.x)"
                                                  : "  Record p = RECORD(slice.x);");
    else
        pxf_text_add(source, single_start);
    pxf_text_add(source, pxf_text_string(&kernel->body));
    pxf_text_add(source, "}\n");
    source->failed |= record.failed || arguments.failed;
    pxf_text_free(&record);
    pxf_text_free(&arguments);
}
