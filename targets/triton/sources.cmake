target_sources(tilefuzz_targets PRIVATE
  triton/addresses.cpp
  triton/arithmetic.cpp
  triton/blocks.cpp
  triton/expressions.cpp
  triton/helpers.cpp
  triton/memory.cpp
  triton/parts.cpp
  triton/place.cpp
  triton/printer.cpp
  triton/statements.cpp
  triton/tiles.cpp
  triton/triton.cpp
  triton/value.cpp
  triton/writer.cpp)
