# CMake enables the language HIP only if it finds this file and this target.
add_library(hip-lang::device INTERFACE IMPORTED)
set(_CMAKE_HIP_DEVICE_RUNTIME_TARGET "hip-lang::device")
