target_sources(seatrial_lab PRIVATE
  findings.cc limits.cc load_curve.cc soak_json.cc soak_report.cc soak_text.cc trend.cc)
