tilefuzz_test(prover SOURCES prover_test.cpp DEPENDS tilefuzz::prover)
