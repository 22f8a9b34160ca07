// A made-up hash: one long block of 32-bit and 64-bit integer work, on uniform and divergent values.
kernel void hash(global ulong *out, global const uint *in, uint key0, uint key1, ulong seed) {
    uint id = __builtin_amdgcn_workgroup_id_x() * 256 + __builtin_amdgcn_workitem_id_x();
    uint a = in[4 * id], b = in[4 * id + 1], c = in[4 * id + 2], d = in[4 * id + 3];
    ulong total = seed;
#pragma unroll
    for (uint round = 0; round < 16; round++) {
        key0 = key0 * 5 + (key1 >> 3 ^ round);
        key1 = __builtin_rotateleft32(key1 + key0, 7);
        uint mixed = a + (d ^ (b & (c ^ d))) + key0;
        a = d, d = c, c = b;
        b += __builtin_rotateleft32(mixed, 5 + round);
        total += ((ulong)b * key1) ^ (total >> 29);
    }
    out[id] = total + (a ^ c) % 1000003;
}
