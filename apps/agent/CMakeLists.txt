add_executable(seatrial-agent main.cc)
target_link_libraries(seatrial-agent PRIVATE seatrial_job)
