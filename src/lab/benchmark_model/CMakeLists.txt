target_sources(seatrial_lab PRIVATE
  benchmark.cc flag_table.cc flags.cc input_layers.cc op_profile.cc placement.cc profile_proto.cc
  profile_tables.cc run_times.cc settings.cc weight_cache.cc)
