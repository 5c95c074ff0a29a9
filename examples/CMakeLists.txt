# A project of its own, which uses an installed Lockstep:
#
#   cmake -S examples -B build-embed -DCMAKE_PREFIX_PATH=$HOME/opt/lockstep
#   cmake --build build-embed
cmake_minimum_required(VERSION 3.16)
project(Embed C)

find_package(Lockstep 0.1 REQUIRED)
add_executable(embed embed.c)
target_link_libraries(embed PRIVATE Lockstep::lockstep)
