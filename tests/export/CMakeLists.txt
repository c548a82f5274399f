tilefuzz_test(export SOURCES export_test.cpp DEPENDS tilefuzz::generator tilefuzz::triage)
