tilefuzz_test(threads SOURCES threads_test.cpp DEPENDS tilefuzz::generator tilefuzz::targets)
