tilefuzz_test(source_passes
  SOURCES source_passes_test.cpp
  DEPENDS tilefuzz::source_passes tilefuzz::generator)
