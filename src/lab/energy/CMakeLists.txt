target_sources(seatrial_lab PRIVATE
  batterystats.cc clock_text.cc counter.cc curve.cc discharge.cc draw.cc energy_file.cc
  energy_report.cc gauge.cc power_trace.cc rapl.cc trace_columns.cc trace_table.cc)
