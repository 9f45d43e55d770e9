function(matlens_has_cooperative_matrix result folder)
  file(STRINGS ${folder}/vulkan/vulkan_core.h found REGEX "define VK_KHR_cooperative_matrix ")
  if(NOT found)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# Not cached, since the environment may be created after the first configuration.
find_path(vulkan_headers vulkan/vulkan_core.h HINTS ${MATLENS_SPIRV_PREFIX}/include
          VALIDATOR matlens_has_cooperative_matrix NO_CACHE)
find_library(vulkan_loader NAMES vulkan libvulkan.so.1 NO_CACHE)
if(NOT vulkan_headers OR NOT vulkan_loader)
  message(STATUS "Leaving out matlens-vulkan: it needs the Vulkan loader, and headers "
                 "with VK_KHR_cooperative_matrix (environment-spirv.yml has them)")
  return()
endif()

add_executable(matlens-vulkan Features.cpp Gpu.cpp Kernel.cpp Main.cpp Needs.cpp)
target_include_directories(matlens-vulkan SYSTEM PRIVATE ${vulkan_headers})
target_link_libraries(matlens-vulkan PRIVATE ${vulkan_loader})
add_dependencies(matlens-verify matlens-vulkan)
install(TARGETS matlens-vulkan)
