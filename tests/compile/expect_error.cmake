# Runs COMPILE, which must fail with at most MOST_ERRORS errors, in MOST_LINES lines. The first must match EXPECTED.

execute_process(COMMAND ${COMPILE} RESULT_VARIABLE failed ERROR_VARIABLE output)
string(REGEX MATCHALL "error: " errors "${output}")
string(REGEX MATCHALL "\n" lines "${output}")
string(REGEX MATCH "error: [^\n]*" first_error "${output}")
list(LENGTH errors error_count)
list(LENGTH lines line_count)

if(NOT failed OR NOT first_error MATCHES "${EXPECTED}" OR error_count GREATER MOST_ERRORS
   OR line_count GREATER MOST_LINES)
  message(FATAL_ERROR "Wanted one short error matching '${EXPECTED}', but got:\n${output}")
endif()
