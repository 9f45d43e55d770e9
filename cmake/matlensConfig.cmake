# find_package(matlens) gives the program matlens::matlens, the LLVM plugin
# matlens::plugin, and the two functions below.

if(CMAKE_VERSION VERSION_LESS 3.20)
  set(matlens_FOUND FALSE)
  set(matlens_NOT_FOUND_MESSAGE "matlens needs CMake 3.20 or newer")
  return()
endif()
cmake_policy(VERSION 3.20)
include("${CMAKE_CURRENT_LIST_DIR}/matlensTargets.cmake")

# matlens_use_plugin(TARGET [OPTIONS option...])
#
# Has clang 22 lower the target's matrix code with the plugin. An option is one
# of the plugin's, such as target=tiles or contract.
function(matlens_use_plugin target)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" OPTIONS)
  if(ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: matlens_use_plugin(TARGET [OPTIONS option...])")
  endif()
  set(plugin "$<TARGET_FILE:matlens::plugin>")
  set(flags -fenable-matrix "-fpass-plugin=${plugin}")
  foreach(option IN LISTS ARG_OPTIONS)
    # Only a plugin that the front end has loaded can take options.
    list(APPEND flags "-fplugin=${plugin}" "SHELL:-mllvm -matlens=${option}")
  endforeach()
  list(TRANSFORM flags REPLACE "^(.+)$" "$<$<COMPILE_LANGUAGE:C,CXX>:\\1>")
  target_compile_options(${target} PRIVATE ${flags})
endfunction()

# matlens_add_check(TARGET BASELINE file [CONFIG file] [OPTIONS flag...])
#
# Registers the test matlens-check-TARGET, which fails if the target's matrix
# code is worse than the baseline. Building matlens-baseline-TARGET writes that.
# What is counted is what the target's compile commands build, unless OPTIONS
# has --target. They go to `matlens check`.
function(matlens_add_check target)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "BASELINE;CONFIG" OPTIONS)
  if(NOT ARG_BASELINE OR ARG_UNPARSED_ARGUMENTS OR ARG_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR
            "usage: matlens_add_check(TARGET BASELINE file [CONFIG file] [OPTIONS flag...])")
  endif()
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS ON)
  get_target_property(folder ${target} SOURCE_DIR)
  get_property(has_configurations GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  set(objects "CMakeFiles/${target}.dir/$<$<BOOL:${has_configurations}>:$<CONFIG>/>")

  cmake_path(ABSOLUTE_PATH ARG_BASELINE)
  set(check "$<TARGET_FILE:matlens::matlens>" check -p "${CMAKE_BINARY_DIR}"
      --build "*${objects}*" --root "${PROJECT_SOURCE_DIR}" --baseline "${ARG_BASELINE}")
  if(ARG_CONFIG)
    cmake_path(ABSOLUTE_PATH ARG_CONFIG)
    list(APPEND check --config "${ARG_CONFIG}")
  endif()
  set(update --update)
  # A check takes its target from the baseline.
  if(NOT ARG_OPTIONS MATCHES "--target")
    list(APPEND update --target=as-built)
  endif()

  add_test(NAME matlens-check-${target} COMMAND ${check} ${ARG_OPTIONS}
           WORKING_DIRECTORY "${folder}" COMMAND_EXPAND_LISTS)
  add_custom_target(matlens-baseline-${target} COMMAND ${check} ${update} ${ARG_OPTIONS}
                    WORKING_DIRECTORY "${folder}" COMMAND_EXPAND_LISTS VERBATIM)
endfunction()
