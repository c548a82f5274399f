tilefuzz_test(ptx SOURCES ptx_test.cpp DEPENDS tilefuzz::ptx)
