tilefuzz_test(generator SOURCES generator_test.cpp range_test.cpp DEPENDS tilefuzz::generator)
