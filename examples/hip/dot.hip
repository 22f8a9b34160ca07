// The dot product of two vectors of bytes.
#include <hip/hip_runtime.h>

#include <cstdio>

__global__ void dot(const signed char *x, const signed char *y, int n, int *total) {
    int sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        sum += x[i] * y[i];
    atomicAdd(total, sum);
}

int main() {
    const int n = 1 << 20;
    signed char *x;
    int *total;
    if (hipMallocManaged(&x, n) != hipSuccess || hipMallocManaged(&total, sizeof *total) != hipSuccess) {
        std::puts("no GPU");
        return 1;
    }
    for (int i = 0; i < n; i++)
        x[i] = i % 3;
    *total = 0;
    dot<<<64, 256>>>(x, x, n, total);
    if (hipDeviceSynchronize() != hipSuccess)
        return 1;
    std::printf("%d\n", *total);
}
