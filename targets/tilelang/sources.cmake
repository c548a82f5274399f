target_sources(tilefuzz_targets PRIVATE
  tilelang/barriers.cpp
  tilelang/collectives.cpp
  tilelang/elements.cpp
  tilelang/expressions.cpp
  tilelang/prepare.cpp
  tilelang/printer.cpp
  tilelang/products.cpp
  tilelang/settings.cpp
  tilelang/signs.cpp
  tilelang/statements.cpp
  tilelang/tilelang.cpp
  tilelang/tiles.cpp
  tilelang/writer.cpp)
