tilefuzz_test(launch SOURCES npy_test.cpp DEPENDS tilefuzz::launch)
