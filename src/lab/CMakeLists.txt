seatrial_room(lab
  SOURCES
    csv.cc csv_number.cc gzip_size.cc installation.cc output_saver.cc run_job.cc run_links.cc
    run_report.cc trial_job.cc trial_json.cc trial_text.cc
  USES seatrial_job seatrial_render seatrial_selector nlohmann_json::nlohmann_json ZLIB::ZLIB)
foreach(part benchmark_model energy soak)
  add_subdirectory(${part})
endforeach()
