# The project's own gate. `./dev baseline` accepts what it finds.
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/data/examples/*.c
     ${PROJECT_SOURCE_DIR}/data/examples/*.cpp ${PROJECT_SOURCE_DIR}/data/examples/*.ll)
# That one is a kernel already, and would not survive another triple.
list(FILTER examples EXCLUDE REGEX mma_by_hand)
set(check matlens check ${examples} --baseline ${CMAKE_CURRENT_SOURCE_DIR}/baseline.json
    --root ${PROJECT_SOURCE_DIR} --target auto,amx,spirv --triple x86_64-linux-gnu --cpu sapphirerapids)

add_test(NAME gate/examples COMMAND ${check})
add_custom_target(baseline COMMAND ${check} --update VERBATIM)
