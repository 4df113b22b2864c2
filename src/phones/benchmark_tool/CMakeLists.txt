target_sources(seatrial_phones PRIVATE
  drive.cc flags.cc import.cc log.cc profile_reader.cc tool_process.cc transcript.cc weigh.cc)
