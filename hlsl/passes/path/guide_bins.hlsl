// The order of a cell's bins of directions: Morton's, in which the bits of x and y alternate. Each has up to four.
#pragma once

uint bin_number(uint2 place) {
    place = (place | place << 2) & 0x33;
    place = (place | place << 1) & 0x55;
    return place.x | place.y << 1;
}

uint2 bin_place(uint number) {
    uint2 place = uint2(number, number >> 1) & 0x55;
    place = (place | place >> 1) & 0x33;
    return (place | place >> 2) & 0xf;
}
