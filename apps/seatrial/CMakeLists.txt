add_executable(seatrial
  command_line.cc fleet_regressions_command.cc fleet_serve_command.cc fleet_simulate_command.cc
  interrupt.cc main.cc model_flags.cc policy_commands.cc report.cc run_command.cc trial_command.cc)
target_link_libraries(seatrial PRIVATE seatrial_fleet CLI11::CLI11)
add_dependencies(seatrial seatrial-runner)
# Optimising CLI11 takes half a minute and saves microseconds.
set_source_files_properties(command_line.cc PROPERTIES COMPILE_OPTIONS "-O0;-U_FORTIFY_SOURCE")
