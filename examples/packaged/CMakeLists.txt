cmake_minimum_required(VERSION 3.20)
project(amplify C)
find_package(clkiln 0.1 REQUIRED)

add_executable(amplify amplify.c)
target_link_libraries(amplify PRIVATE clkiln::clkiln)
set_target_properties(amplify PROPERTIES INSTALL_RPATH_USE_LINK_PATH TRUE)
install(TARGETS amplify)

clkiln_embed(amplify FILES kernels/amplify.cl)
clkiln_precompile(kernels/manifest.json)
