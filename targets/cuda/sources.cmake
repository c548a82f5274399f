target_sources(tilefuzz_targets PRIVATE
  cuda/clang_headers.cpp
  cuda/compile.cpp
  cuda/cuda.cpp
  cuda/expressions.cpp
  cuda/flags.cpp
  cuda/nvrtc.cpp
  cuda/own_source.cpp
  cuda/preamble.cpp
  cuda/printer.cpp
  cuda/scalars.cpp
  cuda/style.cpp
  cuda/toolchain.cpp)
