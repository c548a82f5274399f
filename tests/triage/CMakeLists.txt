tilefuzz_test(triage SOURCES triage_test.cpp DEPENDS tilefuzz::triage)
