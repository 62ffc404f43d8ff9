/* Newton's method, from the middle of the result. A step is halved until it helps and stays on this
 * side of any fold. */
#include "engine/unbend.h"

#include <math.h>
#include <string.h>

enum { MOST_STEPS = 64, MOST_HALVINGS = 24 };

/* In pixels. */
static const double NEAR_ENOUGH = 1e-9, FOUND = 1e-6, NUDGE = 1e-4;

typedef struct estimate {
    double place[2], miss, step[2];
    bool is_mirrored;
} estimate;

static estimate estimate_at(const pxf_move *move, const double goal[2], double x, double y)
{
    double shown[3][2] = {{x + NUDGE, y}, {x, y + NUDGE}, {x, y}};
    for (int i = 0; i < 3; i++)
        pxf_bend_to_input(move->bend, shown[i]);
    double across[2], down[2], miss[2];
    for (int axis = 0; axis < 2; axis++) {
        across[axis] = (shown[0][axis] - shown[2][axis]) / NUDGE;
        down[axis] = (shown[1][axis] - shown[2][axis]) / NUDGE;
        miss[axis] = goal[axis] - shown[2][axis];
    }
    const double area = across[0] * down[1] - across[1] * down[0];
    return (estimate){.place = {x, y},
                      .miss = hypot(miss[0], miss[1]),
                      .step = {(miss[0] * down[1] - miss[1] * down[0]) / area,
                               (miss[1] * across[0] - miss[0] * across[1]) / area},
                      .is_mirrored = !(area > 0 && across[0] + down[1] > 0)};
}

static bool improve(const pxf_move *move, const double goal[2], estimate *best)
{
    for (int halvings = 0; halvings < MOST_HALVINGS; halvings++) {
        const estimate next =
            estimate_at(move, goal, best->place[0] + ldexp(best->step[0], -halvings),
                        best->place[1] + ldexp(best->step[1], -halvings));
        if (next.miss < best->miss && !next.is_mirrored) {
            *best = next;
            return true;
        }
    }
    return false;
}

bool pxf_unbend(const pxf_move *move, double place[2])
{
    estimate best = estimate_at(move, place, move->size[0] / 2.0, move->size[1] / 2.0);
    for (int steps = 0; steps < MOST_STEPS && best.miss > NEAR_ENOUGH; steps++)
        if (!improve(move, place, &best))
            break;
    memcpy(place, best.place, sizeof best.place);
    return best.miss < FOUND;
}
