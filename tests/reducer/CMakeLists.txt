tilefuzz_test(reducer SOURCES reducer_test.cpp DEPENDS tilefuzz::generator tilefuzz::reducer)
