tilefuzz_test(targets SOURCES worker_test.cpp DEPENDS tilefuzz::targets)
