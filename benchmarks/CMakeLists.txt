add_executable(generator_census generator_census.cpp)
target_link_libraries(generator_census PRIVATE tilefuzz::generator)

add_executable(fault_benchmark fault_benchmark.cpp)
target_link_libraries(fault_benchmark PRIVATE tilefuzz::campaign Boost::program_options)
tilefuzz_link_llvm(fault_benchmark support)

add_executable(simulator_benchmark simulator_benchmark.cpp)
target_link_libraries(simulator_benchmark PRIVATE tilefuzz::compiler tilefuzz::generator tilefuzz::sim)

add_executable(barrier_deletions barrier_deletions.cpp)
target_link_libraries(barrier_deletions
  PRIVATE tilefuzz::compiler tilefuzz::generator tilefuzz::gpu tilefuzz::sim)

add_executable(worker_speed worker_speed.cpp)
target_link_libraries(worker_speed PRIVATE tilefuzz::campaign)

add_executable(pto_census pto_census.cpp)
target_link_libraries(pto_census PRIVATE tilefuzz::campaign)
tilefuzz_link_llvm(pto_census support)

add_executable(pto_deletions pto_deletions.cpp)
target_link_libraries(pto_deletions PRIVATE tilefuzz::campaign)
tilefuzz_link_llvm(pto_deletions support)

add_executable(generated_proofs generated_proofs.cpp)
target_link_libraries(generated_proofs PRIVATE tilefuzz::generator tilefuzz::triage)
