# The seed idioms become string literals, so that the binary needs no files.
file(GLOB seeds CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/seeds/*.tile)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${seeds})
foreach(seed IN LISTS seeds)
  file(READ ${seed} text)
  string(APPEND literals "R\"tile(${text})tile\",\n")
endforeach()
file(CONFIGURE OUTPUT seed_texts.inc CONTENT "@literals@" @ONLY)

tilefuzz_library(generator
  SOURCES
    accesses.cpp
    atomics.cpp
    branches.cpp
    builder.cpp
    conditions.cpp
    conversions.cpp
    cost.cpp
    crossover.cpp
    drafts.cpp
    facts.cpp
    functions.cpp
    generator.cpp
    hints.cpp
    histories.cpp
    loops.cpp
    memory.cpp
    mutations.cpp
    mutations_grafts.cpp
    mutations_signature.cpp
    operands.cpp
    parameters.cpp
    plan.cpp
    pool.cpp
    positions.cpp
    products.cpp
    range.cpp
    repair.cpp
    seeds.cpp
    statements.cpp
    steps.cpp
    steps_identities.cpp
    steps_tiles.cpp
    terms.cpp
    variables.cpp
  DEPENDS tilefuzz::ir tilefuzz::oracle)
target_include_directories(tilefuzz_generator PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
