target_sources(seatrial_fleet PRIVATE
  devices.cc fault.cc install.cc population.cc simulate_job.cc simulation.cc simulation_report.cc)
