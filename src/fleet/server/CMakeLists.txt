target_sources(seatrial_fleet PRIVATE
  access.cc group_writer.cc intake.cc policy_desk.cc quotas.cc serve_job.cc service.cc summary.cc
  surroundings.cc)
