# Runs COMPILE, which must fail with one error, of a few lines, that matches EXPECTED.

execute_process(COMMAND ${COMPILE} RESULT_VARIABLE failed ERROR_VARIABLE output)
string(REGEX MATCHALL "error: " errors "${output}")
string(REGEX MATCHALL "\n" lines "${output}")
list(LENGTH errors error_count)
list(LENGTH lines line_count)

if(NOT failed OR NOT output MATCHES "error: [^\n]*${EXPECTED}" OR NOT error_count EQUAL 1 OR line_count GREATER 25)
  message(FATAL_ERROR "Wanted one short error matching '${EXPECTED}', but got:\n${output}")
endif()
