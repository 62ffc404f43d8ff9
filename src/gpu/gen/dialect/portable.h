/* Definitions that any dialect may use where its language or device has nothing better. */
#ifndef PXF_GPU_GEN_DIALECT_PORTABLE_H
#define PXF_GPU_GEN_DIALECT_PORTABLE_H

/* EXP2, LOG2, SQRT, QUOTIENT, NEAR_SIN and NEAR_COS may be approximate. FUNNEL(a, b, bits) shifts
 * the 64 bits b:a right by `bits` modulo 32. BYTE_REAL(word, i) is the float 2^23 plus byte i of a
 * word, and HALF_REAL likewise for 16 bits. Without PTX an odd byte stays where it is, and so is
 * added to 2^15. */
extern const char pxf_portable_maths[];

/* BYTE extracts a byte, and JOIN_BYTES and JOIN_HALVES pack the low bits of their operands.
 * HIDDEN(a) is a, in a form that the compiler may be unable to fold. */
extern const char pxf_portable_bytes[];

/* MIN and MAX give b when a is NaN, and SATURATE clamps to 0..1 with NaN as 0. */
extern const char pxf_portable_order[];

/* ENTRY(table, word, i, copy) looks byte i of a word up in a table in shared memory. */
extern const char pxf_portable_entry[];

/* PAIR_MIN and PAIR_MAX order the two positive half floats of each word separately. */
extern const char pxf_portable_pairs[];

/* STORE1, STORE2 and STORE4(at, i, a) write vector i of so many words, from byte `at` of the
 * output. */
extern const char pxf_portable_stores[];

/* PACK_F16(a, b) rounds two floats to the halves of a word, to nearest even, and F16_REAL(word, i)
 * reads one back. These use integers, because GLSL leaves packHalf2x16's rounding to the driver,
 * and lets it flush subnormals. */
extern const char pxf_portable_f16[];

/* PACK_BF16 is the same for bfloat16. */
extern const char pxf_portable_bf16[];

/* Arithmetic on a number that is the sum of two floats, about 48 bits in all. Define FUSED first
 * if fma rounds only once; otherwise each factor is split into halves with exact products. */
extern const char pxf_wide_reals[];

#endif
