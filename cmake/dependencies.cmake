# Everything here links statically, so that one binary runs on a bare GPU host.

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_package(fmt REQUIRED)
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost REQUIRED COMPONENTS program_options)
find_library(SQLite3_LIBRARY libsqlite3.a REQUIRED)
find_package(SQLite3 REQUIRED)

# Only its headers are used: the driver is loaded at run time.
find_package(CUDAToolkit QUIET)

# Links a target with the static libraries of the named LLVM components.
function(tilefuzz_link_llvm target)
  llvm_map_components_to_libnames(libraries ${ARGN})
  target_include_directories(${target} SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
  target_link_libraries(${target} PRIVATE ${libraries})
endfunction()
