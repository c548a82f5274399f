add_subdirectory(sim)
add_subdirectory(gpu)
