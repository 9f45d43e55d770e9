add_subdirectory(process)
add_subdirectory(count)
add_subdirectory(run)
