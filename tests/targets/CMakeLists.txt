tilefuzz_test(targets SOURCES options_test.cpp worker_test.cpp DEPENDS tilefuzz::targets)
