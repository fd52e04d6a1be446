# Makes a release build with clang link through thunk:
#
#   cmake -DCMAKE_BUILD_TYPE=Release -DCMAKE_PROJECT_INCLUDE=/path/to/smaller.cmake ...
include_guard(GLOBAL)
if(CMAKE_BUILD_TYPE MATCHES "^Rel")
  find_program(THUNK thunk REQUIRED)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:C,CXX>:-flto=thin>"
    "$<$<COMPILE_LANGUAGE:C,CXX>:SHELL:-Xclang -disable-llvm-passes>")
  add_link_options(-flto=thin -fuse-ld=lld -Wl,--gc-sections,--icf=safe)
  set(CMAKE_C_LINKER_LAUNCHER "${THUNK}" ir link)
  set(CMAKE_CXX_LINKER_LAUNCHER "${THUNK}" ir link)
endif()
