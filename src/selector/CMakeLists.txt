seatrial_room(selector
  SOURCES
    drift.cc guard.cc logbook.cc mandate.cc model.cc pausable_job.cc policy_watch.cc probe.cc
    reporter.cc selector.cc selector_background.cc settings.cc standby.cc strain.cc subject.cc worker.cc
  USES seatrial_policy seatrial_telemetry seatrial_trial seatrial_verdict)
