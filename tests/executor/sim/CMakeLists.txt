tilefuzz_test(sim SOURCES checks_test.cpp machine_test.cpp races_test.cpp DEPENDS tilefuzz::sim)
