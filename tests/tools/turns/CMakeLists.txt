townsfolk_tests(turns townsfolk_bench_turns)

# Compares the program with itself on tiny towns. The verdicts are noise, so only a workload that
# cannot run fails the test.
add_test(NAME Bench.against COMMAND bench_against minds reef simulate start state)
set_tests_properties(Bench.against PROPERTIES LABELS slow TIMEOUT 300
  ENVIRONMENT "BENCH_OLD_PROGRAM=$<TARGET_FILE:townsfolk>;BENCH_ROUNDS=1;BENCH_SCALE=0.01"
  PASS_REGULAR_EXPRESSION "against.state.tick_ms old=" FAIL_REGULAR_EXPRESSION "figure=none")
