find_package(GTest REQUIRED CONFIG)
include(GoogleTest)

foreach(folder diagnostic process launch ir ptx oracle generator compiler lowering targets threads
               executor prover reducer triage export campaign readers lit)
  add_subdirectory(${folder})
endforeach()
