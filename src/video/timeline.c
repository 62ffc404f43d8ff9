#include "video/timeline.h"

#include "video/source.h"

#include <stdlib.h>

/* The finest clock that every encoder takes. */
enum { MOST_TICKS = 60000 };

/* Unknown if it does not fit. */
static pxf_ratio reduced(int64_t numerator, int64_t denominator)
{
    int64_t divisor = pxf_common_divisor(numerator, denominator);
    if (numerator / divisor > MOST_TICKS || denominator / divisor > INT32_MAX / MOST_TICKS)
        return (pxf_ratio){0};
    return (pxf_ratio){(int32_t)(numerator / divisor), (int32_t)(denominator / divisor)};
}

pxf_status pxf_timeline_open(pxf_video *video, const pxf_animation *animation, pxf_error *error)
{
    video->animation = animation;
    video->info.frames = animation->frames;
    video->info.seekable = true;
    if (pxf_ratio_known(video->options.rate))
        return PXF_OK;
    double *times = video->times = calloc((size_t)animation->frames + 1, sizeof *times);
    if (!times)
        return pxf_fail_memory(error, "the list of frames");
    int64_t per_second = pxf_animation_shown_unit(animation), step = 0;
    double sum = 0;
    for (int32_t i = 0; i < animation->frames; i++) {
        int64_t shown = pxf_animation_shown(animation, i);
        step = pxf_common_divisor(step, shown);
        sum += (double)shown;
        times[i + 1] = sum / (double)per_second;
    }
    pxf_ratio clock = reduced(per_second, step);
    video->info.duration = times[animation->frames];
    video->uneven = sum != (double)step * animation->frames;
    video->clock = pxf_ratio_known(clock) ? clock : (pxf_ratio){MOST_TICKS, 1};
    pxf_ratio mean = pxf_rate_from(animation->frames / video->info.duration);
    if (!video->uneven && pxf_ratio_known(clock))
        video->info.rate = clock;
    else if (pxf_ratio_known(mean))
        video->info.rate = mean;
    return PXF_OK;
}

int64_t pxf_timeline_index_at(const pxf_video *video, double seconds)
{
    if (!video->times)
        return pxf_frames_index_at(video, seconds);
    int64_t first = 0;
    for (int64_t end = video->info.frames; end - first > 1;) {
        int64_t middle = (first + end) / 2;
        *(video->times[middle] <= seconds + 1e-9 ? &first : &end) = middle;
    }
    return first;
}

void pxf_timeline_stamp(pxf_video *video, int64_t index)
{
    pxf_frames_stamp(video, index);
    if (!video->times)
        return;
    video->frame.time = video->times[index];
    video->frame.duration = pxf_animation_seconds(video->animation, (int32_t)index);
}
