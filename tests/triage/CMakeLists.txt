tilefuzz_test(triage SOURCES compare_test.cpp triage_test.cpp DEPENDS tilefuzz::triage)
