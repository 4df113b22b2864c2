target_sources(seatrial_fleet PRIVATE
  cohorts.cc comparison.cc finder.cc finding.cc findings_report.cc remedy.cc statistics.cc)
