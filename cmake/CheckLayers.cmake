# cmake -DROOT=DIR -P CheckLayers.cmake
#
# Fails if a file under DIR includes one from a later layer. docs/architecture.md
# says what each layer does.

cmake_minimum_required(VERSION 3.25)

set(layers
  lowering/support lowering/graph lowering/raise lowering/schedule lowering/emit lowering/kernels
  lowering/units
  lowering/gpu lowering
  analyzer/support analyzer/report analyzer/pass analyzer/count analyzer/input analyzer/verify
  analyzer/speed analyzer/render analyzer/driver analyzer/cli analyzer/plugin
  gui gui/model gui/view)

# These may use only some of the layers before them. The verifier shares no code
# with the engine, and the app does not link LLVM.
set(basics lowering/support analyzer/support analyzer/report)
set(only_analyzer/report ${basics})
set(only_analyzer/verify ${basics} analyzer/verify)
set(only_gui/model ${basics} gui/model)
set(only_gui/view ${basics} gui/model gui/view)
set(only_gui ${basics} gui gui/model gui/view)
set(without_llvm analyzer/report gui gui/model gui/view)

function(layer_of path result)
  string(REGEX MATCH "^[a-z]+(/[a-z]+)?/" folder ${path})
  string(REGEX REPLACE "/$" "" folder "${folder}")
  set(${result} "${folder}" PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/lowering/*.h ${ROOT}/lowering/*.cpp
     ${ROOT}/analyzer/*.h ${ROOT}/analyzer/*.cpp ${ROOT}/gui/*.h ${ROOT}/gui/*.cpp)
foreach(file IN LISTS files)
  layer_of(${file} own)
  list(FIND layers "${own}" position)
  if(position LESS 0)
    message(SEND_ERROR "${file} is in no layer")
    continue()
  endif()
  math(EXPR count "${position} + 1")
  list(SUBLIST layers 0 ${count} allowed)
  if(DEFINED only_${own})
    set(allowed ${only_${own}})
  endif()

  file(STRINGS ${ROOT}/${file} includes REGEX "^#include \"(lowering|analyzer|gui|llvm|clang)/")
  list(TRANSFORM includes REPLACE "^#include \"([^\"]*)\".*" "\\1")
  foreach(header IN LISTS includes)
    layer_of(${header} used)
    if(header MATCHES "^(llvm|clang)/")
      if(own IN_LIST without_llvm)
        message(SEND_ERROR "${file} may not include ${header}")
      endif()
    elseif(NOT used IN_LIST allowed)
      message(SEND_ERROR "${file} may not include ${header}")
    endif()
  endforeach()
endforeach()
