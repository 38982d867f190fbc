// Hashes, independent random numbers, and low-discrepancy points.
#pragma once

// Wellons's lowbias32 permutation.
uint hash(uint x) {
    x = (x ^ x >> 16) * 0x7feb352d;
    x = (x ^ x >> 15) * 0x846ca68b;
    return x ^ x >> 16;
}

// The number that has this hash.
uint unhash(uint x) {
    x = (x ^ x >> 16) * 0x43021123;
    x = (x ^ x >> 15 ^ x >> 30) * 0x1d69e2a5;
    return x ^ x >> 16;
}

uint hash(uint2 v) { return hash(v.x + hash(v.y)); }
uint hash(uint3 v) { return hash(v.x + hash(v.yz)); }
uint hash(uint4 v) { return hash(v.x + hash(v.yzw)); }

// The top 24 bits, as a number in [0, 1).
float unit_float(uint bits) { return float(bits >> 8) / (1 << 24); }

// An odd step that visits every 32-bit value: 2^32 over the golden ratio.
static const uint GOLDEN_STEP = 0x9e3779b9;

// Independent uniform numbers.
struct Random {
    uint state;

    float next() {
        state += GOLDEN_STEP;
        return unit_float(hash(state));
    }

    float2 next2() {
        float first = next();
        return float2(first, next());
    }
};

Random random_from(uint seed) {
    Random random = { seed };
    return random;
}

// Each bit is flipped by a hash of the bits below it. On reversed bits that is an Owen scramble
// (Laine and Karras 2011, with Vegdahl's constants).
uint scramble_upwards(uint x, uint seed) {
    x ^= x * 0x3d20adea;
    x += seed;
    x *= seed >> 16 | 1;
    x ^= x * 0x05526c56;
    return x ^ x * 0x53a22864;
}

// Sobol's second dimension, with its bits reversed: a product with Pascal's triangle modulo 2.
uint sobol_second_dimension(uint index) {
    index ^= index >> 1 & 0x55555555;
    index ^= index >> 2 & 0x33333333;
    index ^= index >> 4 & 0x0f0f0f0f;
    index ^= index >> 8 & 0x00ff00ff;
    return index ^ index >> 16;
}

// The first rows of the matrices of Sobol's third and fourth dimensions. Each row's parity gives one bit.
static const uint SOBOL_ROWS = 6;
static const uint THIRD_DIMENSION[SOBOL_ROWS] = {
    0xdb6db6db, 0xb6db6db6, 0x14514514, 0x28a28a28, 0x70770770, 0xe0ee0ee0
};
static const uint FOURTH_DIMENSION[SOBOL_ROWS] = {
    0x3a74e9d3, 0xa74e9d3a, 0x4e9d3a74, 0x8d6e35b8, 0x05441510, 0x0a882a20
};

// One sample of a sequence of Owen-scrambled Sobol points (Burley 2020). Each draw has its own shuffle and scramble,
// so any run of 2^k samples from a multiple of 2^k is stratified within each draw, and draws are independent.
struct Sobol {
    uint reversed_index;
    uint state;

    uint next_seed() {
        state += GOLDEN_STEP;
        return hash(state);
    }

    uint shuffled_index() { return reversebits(scramble_upwards(reversed_index, next_seed())); }

    float scrambled(uint reversed_bits) {
        return unit_float(reversebits(scramble_upwards(reversed_bits, next_seed())));
    }

    float next() { return scrambled(shuffled_index()); }

    float2 next2() {
        uint index = shuffled_index();
        float first = scrambled(index);
        return float2(first, scrambled(sobol_second_dimension(index)));
    }

    // Four numbers that are stratified together, so the first two stay stratified within any choice that the others
    // make. The last two have only SOBOL_ROWS stratified bits.
    float4 next4() {
        uint index = shuffled_index();
        uint2 choices = uint2(hash(index ^ state), hash(~index ^ state)) << SOBOL_ROWS;
        [unroll] for (uint row = 0; row < SOBOL_ROWS; row++) {
            choices |= (countbits(index & uint2(THIRD_DIMENSION[row], FOURTH_DIMENSION[row])) & 1) << row;
        }
        float4 u;
        u.x = scrambled(index);
        u.y = scrambled(sobol_second_dimension(index));
        u.z = scrambled(choices.x);
        u.w = scrambled(choices.y);
        return u;
    }

    // A number that is not stratified, and costs less.
    float next_independent() { return unit_float(hash(next_seed() ^ reversed_index)); }
};

// Sample number `index` of the sequence that `seed` picks.
Sobol sobol_sample(uint seed, uint index) {
    Sobol sobol = { reversebits(index), seed };
    return sobol;
}
