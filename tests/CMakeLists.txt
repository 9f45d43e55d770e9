find_package(GTest CONFIG REQUIRED)
add_subdirectory(run)
add_subdirectory(property)
