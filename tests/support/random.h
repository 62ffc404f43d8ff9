/* Seeded random numbers, the same on every machine. Start with: test_random random = {seed}; */
#ifndef TEST_RANDOM_H
#define TEST_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

typedef struct test_random {
    uint64_t state;
} test_random;

uint64_t test_random_bits(test_random *random);

/* `high` is included for integers, and left out for reals. */
int32_t test_random_int(test_random *random, int32_t low, int32_t high);
double test_random_real(test_random *random, double low, double high);
bool test_random_chance(test_random *random, double probability);

#define test_random_pick(random, array)                                                            \
    ((array)[test_random_int(random, 0, (int32_t)(sizeof(array) / sizeof((array)[0])) - 1)])

#endif
