find_program(LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)

# Each lit test is a CTest test of its own, so that a skip shows as one.
foreach(suite tests/lit crashes)
  set(root ${PROJECT_SOURCE_DIR}/${suite})
  cmake_path(GET suite FILENAME prefix)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${root} ${root}/*.tile ${root}/*.test ${root}/*.ptx)
  list(FILTER files EXCLUDE REGEX "(^|/)Inputs/")
  foreach(file ${files})
    add_test(NAME ${prefix}.${file}
             COMMAND ${LIT} --verbose --show-unsupported --workers 1 --skip-test-time-recording
                     --param build=${PROJECT_BINARY_DIR} --param llvm=${LLVM_TOOLS_BINARY_DIR}
                     ${root}/${file})
    set_tests_properties(${prefix}.${file} PROPERTIES
      SKIP_REGULAR_EXPRESSION "Unsupported Tests \\(1\\)" TIMEOUT 600)
  endforeach()
endforeach()
