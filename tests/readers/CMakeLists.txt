tilefuzz_test(readers SOURCES readers_test.cpp DEPENDS tilefuzz::readers tilefuzz::campaign)
