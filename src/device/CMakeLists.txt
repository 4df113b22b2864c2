seatrial_room(device
  SOURCES cpu.cc getprop.cc identity.cc kernel_text.cc process_usage.cc system.cc
          thread_counts.cc usable_cpus.cc
  USES seatrial_base)
