// A box blur of one image row through LDS: addresses, a barrier, a uniform loop and float4 arithmetic.
__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void blur(global float4 *out, global const float4 *in, int width, int radius, float gain) {
    local float4 tile[128];
    int item = __builtin_amdgcn_workitem_id_x(), y = __builtin_amdgcn_workgroup_id_y();
    int x = __builtin_amdgcn_workgroup_id_x() * 64 + item;
    for (int half_tile = 0; half_tile < 2; half_tile++) {
        int column = x - 32 + 64 * half_tile;
        column = column < 0 ? 0 : column >= width ? width - 1 : column;
        tile[item + 64 * half_tile] = in[y * width + column];
    }
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
    if (x >= width) return;
    radius &= 31;
    float4 sum = 0;
    float weights = 0;
    for (int offset = -radius; offset <= radius; offset++) {
        float weight = __builtin_exp2f(-gain * offset * offset);
        sum += weight * tile[item + 32 + offset];
        weights += weight;
    }
    out[y * width + x] = sum / weights;
}
