add_subdirectory(sim)
add_subdirectory(gpu)
add_subdirectory(pipes)
