seatrial_room(lab
  SOURCES
    conversion.cc csv.cc csv_number.cc data_set.cc flag_values.cc gzip_size.cc installation.cc
    model_call.cc npy.cc output_saver.cc run_job.cc run_report.cc top1.cc trial_job.cc
    trial_json.cc trial_text.cc
  USES seatrial_render seatrial_selector nlohmann_json::nlohmann_json ZLIB::ZLIB)
target_sources(seatrial_lab PRIVATE run_links.cc)
