# What `cmake --install` copies, and the .deb and .tar.xz that CPack makes of it.

install(TARGETS tilefuzz)
# Side by side, as in the repository, so that the links between them hold.
set(data ${CMAKE_INSTALL_DATADIR}/tilefuzz)
install(FILES README.md DESTINATION ${data})
install(DIRECTORY crashes docs examples DESTINATION ${data} PATTERN __pycache__ EXCLUDE)

install(FILES harness/completion/tilefuzz.bash RENAME tilefuzz
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES harness/completion/tilefuzz.zsh RENAME _tilefuzz
        DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
install(FILES harness/completion/tilefuzz.fish
        DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)

set(CPACK_GENERATOR DEB TXZ)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME tilefuzz-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The tilefuzz maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "finds wrong code in GPU tile compilers")
set(CPACK_PACKAGE_DESCRIPTION
    "It compiles random tile programs that have one right answer, runs them on a strict
simulator or a GPU, shrinks each failure and names the pass at fault.")
set(CPACK_STRIP_FILES ON)
set(CPACK_THREADS 0)
set(CPACK_SOURCE_GENERATOR "")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Z3 is loaded at run time, and Python installs and drives the real compilers.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libz3-4, python3, python3-venv")
include(CPack)
