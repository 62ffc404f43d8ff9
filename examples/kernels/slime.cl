// Agents that follow each other's trails, and so grow the veins of a slime mould.
//   pixfuse run --size 640x360 --frames 500 -o slime.mp4 \
//     -f 'kernel("slime.cl", init=Seed, entry=[Move, Mark, Diffuse, Show], keep=[Agents, Trail],
//                Agents.length=40000)'
// All is in whole numbers, so each device gives the same frames.

typedef struct {
    int x, y;
    uchar heading; // in eighths of a turn
} Agent;

__constant int2 WAYS[8] = {(int2)(1, 0),  (int2)(1, 1),   (int2)(0, 1),  (int2)(-1, 1),
                           (int2)(-1, 0), (int2)(-1, -1), (int2)(0, -1), (int2)(1, -1)};

uint scramble(uint n)
{
    n = (n ^ (n >> 16)) * 0x45d9f3bu;
    n = (n ^ (n >> 16)) * 0x45d9f3bu;
    return n ^ (n >> 16);
}

int wrap(int n, int size)
{
    return (n % size + size) % size;
}

int ahead(Agent agent, int turn, int distance, int width, int height)
{
    int2 way = WAYS[(agent.heading + turn) & 7] * distance;
    return wrap(agent.y + way.y, height) * width + wrap(agent.x + way.x, width);
}

__kernel void Seed(__global Agent *Agents, int width, int height)
{
    uint i = get_global_id(0);
    Agents[i].x = scramble(3 * i) % width;
    Agents[i].y = scramble(3 * i + 1) % height;
    Agents[i].heading = scramble(3 * i + 2) & 7;
}

__kernel void Move(__global Agent *Agents, __global const int *Trail, int width, int height,
                   int frame,
                   int sight) // @range(1, 32) @default(9)
{
    uint i = get_global_id(0);
    Agent agent = Agents[i];
    int left = Trail[ahead(agent, 7, sight, width, height)];
    int front = Trail[ahead(agent, 0, sight, width, height)];
    int right = Trail[ahead(agent, 1, sight, width, height)];
    uint whim = scramble(i + scramble(frame));
    if (whim % 8 == 0)
        agent.heading += whim & 8 ? 1 : 7;
    else if (front < max(left, right))
        agent.heading += left > right ? 7 : 1;
    agent.heading &= 7;
    int place = ahead(agent, 0, 1, width, height);
    agent.x = place % width;
    agent.y = place / width;
    Agents[i] = agent;
}

__kernel void Mark(__global const Agent *Agents, __global int *Trail, int width)
{
    uint i = get_global_id(0);
    atomic_add(&Trail[Agents[i].y * width + Agents[i].x], 256);
}

__kernel void Diffuse(__global const int *Trail, __global int *Spread, int width, int height,
                      int fade) // @range(1, 50) @default(10)
{
    int x = get_global_id(0), y = get_global_id(1), sum = 0;
    for (int down = -1; down <= 1; down++)
        for (int across = -1; across <= 1; across++)
            sum += Trail[wrap(y + down, height) * width + wrap(x + across, width)];
    Spread[y * width + x] = (long)sum * (100 - fade) / 900;
}

__kernel void Show(__global const int *Spread, __global int *Trail, __write_only image2d_t Result,
                   int width)
{
    int x = get_global_id(0), y = get_global_id(1), scent = Spread[y * width + x];
    Trail[y * width + x] = scent;
    float glow = scent / (scent + 2048.0f);
    write_imagef(Result, (int2)(x, y), (float4)(glow * 1.4f, glow * glow * 1.6f, glow * 0.3f, 1));
}
