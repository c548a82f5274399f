tilefuzz_test(diagnostic SOURCES source_test.cpp DEPENDS tilefuzz::diagnostic)
