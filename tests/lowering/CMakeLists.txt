tilefuzz_test(lowering
  SOURCES twins_test.cpp
  DEPENDS tilefuzz::compiler tilefuzz::generator tilefuzz::sim)
