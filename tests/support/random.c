#include "support/random.h"

/* SplitMix64: neighbouring seeds give unrelated streams. */
uint64_t test_random_bits(test_random *random)
{
    uint64_t bits = random->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

int32_t test_random_int(test_random *random, int32_t low, int32_t high)
{
    uint64_t count = (uint64_t)((int64_t)high - low + 1);
    return (int32_t)(low + (int64_t)(test_random_bits(random) % count));
}

double test_random_real(test_random *random, double low, double high)
{
    return low + (high - low) * (double)(test_random_bits(random) >> 11) * 0x1p-53;
}

bool test_random_chance(test_random *random, double probability)
{
    return test_random_real(random, 0, 1) < probability;
}
