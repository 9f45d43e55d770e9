# The project's own gate. `./dev baseline` accepts what it finds.
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/data/examples/*.c
     ${PROJECT_SOURCE_DIR}/data/examples/*.cpp ${PROJECT_SOURCE_DIR}/data/examples/*.ll)
# That one is a kernel already, and would not survive another triple.
list(FILTER examples EXCLUDE REGEX mma_by_hand)
set(options ${examples} --root ${PROJECT_SOURCE_DIR} --target auto,amx,spirv --triple x86_64-linux-gnu
    --cpu sapphirerapids --update)
set(expected ${CMAKE_CURRENT_SOURCE_DIR}/baseline.json)

# `check` would pass a counter that loses work, so the files are compared.
add_test(NAME gate/examples COMMAND sh -ec [[
  rm -f fresh.json
  "$@" --baseline fresh.json
  diff -I '^  "\(matlens\|llvm\|default_triple\)":' "$0" fresh.json
]] ${expected} $<TARGET_FILE:matlens> check ${options})
add_custom_target(baseline COMMAND matlens check ${options} --baseline ${expected} VERBATIM)
