# What `cmake --install` and `cpack` ship.

include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/matlens)
set_target_properties(matlens-plugin PROPERTIES EXPORT_NAME plugin)
install(TARGETS matlens matlens-plugin EXPORT matlensTargets LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(EXPORT matlensTargets NAMESPACE matlens:: DESTINATION ${package_dir})
# A project that asks for an earlier release keeps working.
write_basic_package_version_file(matlensConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/matlensConfig.cmake ${PROJECT_BINARY_DIR}/matlensConfigVersion.cmake
        DESTINATION ${package_dir})

install(FILES ${PROJECT_BINARY_DIR}/matlens.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(DIRECTORY include/matlens TYPE INCLUDE)
install(DIRECTORY data/ DESTINATION ${CMAKE_INSTALL_DATADIR}/matlens)
install(DIRECTORY docs/ TYPE DOC)
install(FILES CHANGELOG.md LICENSE TYPE DOC)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_CONTACT "The matlens project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Lowers matrix code, counts what it costs and says why")
set(CPACK_PACKAGE_FILE_NAME matlens-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_CLI_PACKAGE_NAME matlens)
# dpkg-shlibdeps misses LLVM, which is found through the run path.
set(CPACK_DEBIAN_CLI_PACKAGE_DEPENDS
    "clang-${LLVM_VERSION_MAJOR}, libclang-cpp${LLVM_VERSION_MAJOR}, libllvm${LLVM_VERSION_MAJOR}")
set(CPACK_DEBIAN_CLI_DESCRIPTION "The command-line program, the LLVM plugin and the CMake package.")
set(CPACK_DEBIAN_GUI_PACKAGE_NAME matlens-gui)
set(CPACK_DEBIAN_GUI_PACKAGE_DEPENDS "matlens (= ${PROJECT_VERSION}), qt6-qpa-plugins")
set(CPACK_DEBIAN_GUI_DESCRIPTION "The desktop app.")
include(CPack)
