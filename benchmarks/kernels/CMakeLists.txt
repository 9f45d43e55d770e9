# One library with the kernels of every contestant. It is not built by default:
# LLVM's pass is slow on the largest.
set(MATLENS_RACE_CPU native CACHE STRING "The -march of the benchmarks' kernels")
# Unaligned, the same instructions differ by up to a third with where they land.
set(flags -march=${MATLENS_RACE_CPU} -ffp-contract=fast -falign-functions=64 -fPIC)
set(objects)

function(compile_with_clang object source)
  add_custom_command(OUTPUT ${object} DEPENDS ${source} VERBATIM
    COMMAND ${MATLENS_CLANG} -O3 ${flags} ${ARGN} -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${object})
  set(objects ${objects} ${object} PARENT_SCOPE)
endfunction()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS list.inc)
file(STRINGS list.inc kernels REGEX "^KERNEL")
foreach(kernel IN LISTS kernels)
  string(MAKE_C_IDENTIFIER "${kernel}" name)
  compile_with_clang(${name}.o race.c -fenable-matrix -DWHO=llvm "-DONLY=${kernel}")
endforeach()
compile_with_clang(llvm_nests.o nests.c -DWHO=llvm)
compile_with_clang(peak.o peak.c)
compile_with_clang(eigen.o eigen.cc -DNDEBUG -isystem ${MATLENS_EIGEN})
add_custom_command(OUTPUT eigen.o APPEND DEPENDS list.inc)

foreach(source race nests)
  add_custom_command(OUTPUT ${source}.o DEPENDS ${source}.c list.inc matlens
    COMMAND matlens lower ${CMAKE_CURRENT_SOURCE_DIR}/${source}.c --emit obj -o ${source}.o
            -- ${flags} -DWHO=matlens)
  list(APPEND objects ${source}.o)
endforeach()

add_library(matlens-kernels MODULE EXCLUDE_FROM_ALL ${objects})
set_target_properties(matlens-kernels PROPERTIES LINKER_LANGUAGE CXX)
