# Most of a file's compile time goes to headers that all of them include. scripts/lint.sh parses each file without this,
# so a missing include still shows.
function(lowdim_precompile target)
  set(headers algorithm cmath filesystem functional memory numeric optional span string variant vector fmt/format.h ${ARGN})
  list(TRANSFORM headers REPLACE ".+" "$<$<COMPILE_LANGUAGE:CXX>:<\\0$<ANGLE-R>>")
  target_precompile_headers(${target} PRIVATE ${headers})
endfunction()
