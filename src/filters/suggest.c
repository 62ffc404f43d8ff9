#include "filters/suggest.h"

#include "base/nearest.h"
#include "base/scan.h"

#include <pixfuse/describe.h>
#include <string.h>

enum { LONGEST = 64, MOST_OFFERED = 3 };

/* Filters of FFmpeg's whose work is an option of a job here. */
static const char *const job_options[][2] = {
    {"trim", "start and duration"}, {"fps", "fps"},           {"framerate", "fps"},
    {"yadif", "deinterlace"},       {"bwdif", "deinterlace"}, {"deinterlace", "deinterlace"}};

/* The steps that are nearest so far, all equally so. */
typedef struct best_names {
    char wanted[LONGEST + 1];
    const char *steps[MOST_OFFERED];
    size_t count, distance;
} best_names;

/* As synonyms are spelled: "cv2.GaussianBlur" and "-gaussian-blur" both give "gaussianblur". */
static void simplify(const char *name, char simple[LONGEST + 1])
{
    size_t length = 0;
    for (; *name && *name != '=' && length < LONGEST; name++) {
        if (*name == '.' || *name == ':')
            length = 0;
        else if (pxf_is_digit(*name) || (pxf_is_name_start(*name) && *name != '_'))
            simple[length++] = (char)(*name | 0x20);
    }
    simple[length] = 0;
}

/* Each edit counts double, so that of two names that are as near, our own wins. */
static void offer(best_names *found, const char *name, size_t length, bool is_ours,
                  const char *steps)
{
    pxf_nearest nearest = {.wanted = found->wanted, .length = strlen(found->wanted)};
    pxf_nearest_offer(&nearest, name, length);
    const size_t distance = 2 * nearest.distance + !is_ours;
    /* Among so many synonyms, one would be somewhat like any word. */
    const bool is_near = nearest.best && (is_ours || nearest.distance * 4 <= nearest.length);
    if (!is_near || (found->count && distance > found->distance))
        return;
    if (distance < found->distance)
        found->count = 0;
    found->distance = distance;
    if (found->count < MOST_OFFERED && (!found->count || found->steps[found->count - 1] != steps))
        found->steps[found->count++] = steps;
}

void pxf_filter_suggest(const char *name, pxf_text *text)
{
    best_names found = {0};
    simplify(name, found.wanted);
    for (size_t i = 0; i < PXF_COUNT(job_options); i++) {
        if (strcmp(found.wanted, job_options[i][0]) == 0) {
            pxf_text_printf(text, "; that is no step, but a video's option: %s", job_options[i][1]);
            return;
        }
    }
    for (int32_t i = 0; pxf_filter_at(i); i++) {
        char simple[LONGEST + 1];
        simplify(pxf_filter_at(i)->name, simple);
        offer(&found, simple, strlen(simple), true, pxf_filter_at(i)->name);
    }
    for (size_t i = 0; pxf_synonyms_at(i); i++) {
        const pxf_synonyms *other = pxf_synonyms_at(i);
        for (const char *at = other->names; *at; at += strspn(at, " ")) {
            offer(&found, at, strcspn(at, " "), false, other->steps);
            at += strcspn(at, " ");
        }
    }
    for (size_t i = 0; i < found.count; i++) {
        const char *joint = i + 1 < found.count ? ", " : " or ";
        pxf_text_printf(text, "%s'%s'", i ? joint : "; did you mean ", found.steps[i]);
    }
    pxf_text_add(text, found.count ? "?" : "; 'pixfuse filters' lists them");
}
