# ThreadSanitizer can't join the other sanitizers, so the log's few files are built again for it.
add_executable(log-races log_races.c ../../core/buffer.c ../../core/log.c ../../core/log_reader.c)
fixture_own_target(log-races)
target_include_directories(log-races PRIVATE ../../core/include)
target_compile_options(log-races PRIVATE -fsanitize=thread)
target_link_options(log-races PRIVATE -fsanitize=thread)
target_link_libraries(log-races PRIVATE PkgConfig::FX_TESTS)
set_target_properties(log-races PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${fixturekit_BINARY_DIR}/tests/bin")

# Its older versions don't start where the kernel randomises addresses widely.
execute_process(COMMAND setarch -R true RESULT_VARIABLE is_refused OUTPUT_QUIET ERROR_QUIET)
if(NOT is_refused)
  set(fixed_addresses setarch -R)
endif()
add_test(NAME log_races COMMAND ${fixed_addresses} $<TARGET_FILE:log-races>)
set_tests_properties(log_races PROPERTIES TIMEOUT 240 ENVIRONMENT TSAN_OPTIONS=halt_on_error=1)
