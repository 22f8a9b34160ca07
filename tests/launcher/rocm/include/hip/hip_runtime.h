// As much of HIP's interface as the tests and the examples use, so that they build with clang alone.
#pragma once

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))

enum hipError_t { hipSuccess, hipErrorNoDevice = 100 };

struct dim3 {
    unsigned x, y, z;
    dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};

struct Coordinate {
    unsigned x;
};
#define threadIdx Coordinate{__builtin_amdgcn_workitem_id_x()}
#define blockIdx Coordinate{__builtin_amdgcn_workgroup_id_x()}
#define blockDim Coordinate{__builtin_amdgcn_workgroup_size_x()}
#define gridDim Coordinate{__builtin_amdgcn_grid_size_x() / __builtin_amdgcn_workgroup_size_x()}

__device__ inline int atomicAdd(int *place, int value) { return __atomic_fetch_add(place, value, __ATOMIC_RELAXED); }

// The runtime has no device. Each file gets a copy, so there is no library to link.
#ifdef __HIP_DEVICE_COMPILE__
#define RUNTIME(declaration) extern "C" declaration;
#else
#define RUNTIME(declaration) extern "C" __attribute__((weak)) declaration { return hipErrorNoDevice; }
#endif
RUNTIME(hipError_t hipDeviceSynchronize())
RUNTIME(hipError_t hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *))
RUNTIME(hipError_t __hipPushCallConfiguration(dim3, dim3, unsigned long = 0, void * = nullptr))

template <class T> hipError_t hipMallocManaged(T **, unsigned long) { return hipErrorNoDevice; }

// clang declares these itself, with types of its own.
#ifndef __HIP_DEVICE_COMPILE__
#define DOES_NOTHING(name) ".weak " #name "\n.type " #name ", %function\n" #name ": ret\n"
asm(".text\n" DOES_NOTHING(__hipPopCallConfiguration) DOES_NOTHING(__hipRegisterFatBinary)
    DOES_NOTHING(__hipUnregisterFatBinary) DOES_NOTHING(__hipRegisterFunction) DOES_NOTHING(__hipRegisterVar)
    DOES_NOTHING(__hipRegisterManagedVar) DOES_NOTHING(__hipRegisterSurface) DOES_NOTHING(__hipRegisterTexture));
#endif
