tilefuzz_test(oracle
  SOURCES answers_test.cpp compare_test.cpp order_test.cpp undefined_test.cpp
  DEPENDS tilefuzz::generator tilefuzz::oracle)
