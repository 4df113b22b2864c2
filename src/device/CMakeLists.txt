seatrial_room(device
  SOURCES cpu.cc frames.cc getprop.cc gfxinfo.cc identity.cc kernel_text.cc power.cc
          process_usage.cc system.cc thermal.cc thread_counts.cc usable_cpus.cc
  USES seatrial_base)
