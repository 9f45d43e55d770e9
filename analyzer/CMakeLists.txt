add_subdirectory(process)
add_subdirectory(count)
