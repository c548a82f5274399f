tilefuzz_test(process SOURCES process_test.cpp DEPENDS tilefuzz::process tilefuzz::launch)
