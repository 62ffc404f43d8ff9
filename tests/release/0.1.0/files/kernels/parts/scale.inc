#define SCALE(v) ((v)*gain + OFFSET)
