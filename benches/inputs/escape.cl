// Escape times: a divergent loop with two exits, booleans that outlive it, and packed bytes.
kernel void escape(global uchar4 *out, int width, int limit, double left, double top, double step) {
    int x = __builtin_amdgcn_workgroup_id_x() * 64 + __builtin_amdgcn_workitem_id_x();
    int y = __builtin_amdgcn_workgroup_id_y();
    if (x >= width) return;
    double cr = left + x * step, ci = top + y * step, zr = 0, zi = 0;
    bool escaped = false, settled = false;
    int count = 0;
    while (count < (limit & 255)) {
        double next = zr * zr - zi * zi + cr;
        zi = 2 * zr * zi + ci;
        settled = __builtin_fabs(next - zr) < 1e-9;
        zr = next;
        escaped = zr * zr + zi * zi > 4;
        if (escaped || settled) break;
        count++;
    }
    uchar shade = escaped ? 255 * __builtin_sqrtf(count / 256.0f) : 0;
    out[y * width + x] = (uchar4)(shade, shade / 3, settled ? 80 : shade >> 1, 255);
}
