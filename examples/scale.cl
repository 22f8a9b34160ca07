// x[i] *= factor, with a grid-stride loop. It uses clang's builtins, so it needs no device library.
kernel void scale(global float *x, float factor, uint n, uint stride) {
    uint first = __builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x();
    for (uint i = first + __builtin_amdgcn_workitem_id_x(); i < n; i += stride)
        x[i] *= factor;
}
