find_path(re2_INCLUDE_DIR re2/re2.h REQUIRED)
find_library(re2_LIBRARY re2 REQUIRED)

weir_add_command_part(rules LIBRARIES weir::weir weir_cli_input ${re2_LIBRARY} SOURCES rule_set.cpp)
target_include_directories(weir_cli_rules SYSTEM PRIVATE ${re2_INCLUDE_DIR})
