# The programs are always built, so that they stay compilable. The kernels that
# they load are not: LLVM's pass takes minutes over the largest.
find_package(benchmark CONFIG REQUIRED)

set(sizes 4 6 8 12 16 24 32 48 64)
set(source ${CMAKE_CURRENT_SOURCE_DIR}/product.c)
set(objects)
foreach(type float double)
  foreach(size ${sizes})
    set(flags -march=native -ffp-contract=fast -DTYPE=${type} -DSIZE=${size})
    set(name ${type}_${size})
    add_custom_command(OUTPUT llvm_${name}.o DEPENDS ${source}
      COMMAND ${MATLENS_CLANG} -O3 -fenable-matrix -fPIC ${flags} -DNAME=llvm_${name}
              -c ${source} -o llvm_${name}.o)
    add_custom_command(OUTPUT matlens_${name}.o DEPENDS ${source} matlens
      COMMAND matlens lower ${source} --emit obj -o matlens_${name}.o
              -- ${flags} -DNAME=matlens_${name})
    list(APPEND objects llvm_${name}.o matlens_${name}.o)
  endforeach()
endforeach()
add_library(matlens-kernels MODULE EXCLUDE_FROM_ALL ${objects})
set_target_properties(matlens-kernels PROPERTIES LINKER_LANGUAGE C)

add_executable(matlens-benchmarks CompileTime.cpp Main.cpp Products.cpp Scaling.cpp Tools.cpp)
target_link_libraries(matlens-benchmarks PRIVATE benchmark::benchmark)
matlens_use_llvm(matlens-benchmarks)
target_sources(matlens-benchmarks PRIVATE Projects.cpp Remarks.cpp Scratch.cpp)
set_source_files_properties(Scratch.cpp PROPERTIES COMPILE_DEFINITIONS
  "EXAMPLES=\"${PROJECT_SOURCE_DIR}/data/examples\"")
set_source_files_properties(Remarks.cpp PROPERTIES COMPILE_DEFINITIONS
  "LLVM_TOOLS=\"${LLVM_TOOLS_BINARY_DIR}\"")
list(JOIN sizes "," size_list)
set_source_files_properties(Products.cpp PROPERTIES COMPILE_DEFINITIONS
  "KERNEL_SIZES=${size_list};KERNELS=\"${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libmatlens-kernels.so\"")
set_source_files_properties(Tools.cpp PROPERTIES COMPILE_DEFINITIONS
  "CLANG=\"${MATLENS_CLANG}\";MATLENS=\"${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/matlens\";PRODUCT_SOURCE=\"${source}\"")

add_custom_target(benchmarks DEPENDS matlens matlens-benchmarks matlens-kernels)

if(TARGET matlens-app)
  matlens_app_program(matlens-gui-benchmarks App.cpp)
  target_link_libraries(matlens-gui-benchmarks PRIVATE benchmark::benchmark)
  add_dependencies(benchmarks matlens-gui-benchmarks)
endif()
