cmake_minimum_required(VERSION 3.21)
project(dot LANGUAGES HIP)

add_executable(dot dot.hip)
