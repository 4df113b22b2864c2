target_sources(seatrial_phones PRIVATE
  adb.cc lab_file.cc listing.cc listing_report.cc phone.cc tier_table.cc trials_report.cc)
