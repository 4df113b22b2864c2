add_executable(seatrial
  fleet_regressions_command.cc fleet_serve_command.cc fleet_simulate_command.cc
  interrupt.cc main.cc model_flags.cc policy_commands.cc report.cc run_command.cc trial_command.cc)
target_link_libraries(seatrial PRIVATE
  seatrial_fleet seatrial_http seatrial_rules seatrial_lab seatrial_command_line)
add_dependencies(seatrial seatrial-runner)

# Optimising CLI11 takes half a minute and saves microseconds. The linker keeps the first copy of
# each template that it meets, so this one comes after the optimised rooms.
add_library(seatrial_command_line STATIC command_line.cc)
target_link_libraries(seatrial_command_line PRIVATE seatrial_base CLI11::CLI11)
target_compile_options(seatrial_command_line PRIVATE -O0 -U_FORTIFY_SOURCE)
