target_sources(tilefuzz_targets PRIVATE
  pto/expressions.cpp
  pto/places.cpp
  pto/printer.cpp
  pto/products.cpp
  pto/pto.cpp
  pto/ptoas.cpp
  pto/scalars.cpp
  pto/twins.cpp
  pto/vectors.cpp
  pto/windows.cpp
  pto/writer.cpp)
