target_sources(seatrial_fleet PRIVATE
  appender.cc connection.cc queries.cc schema.cc sqlite_store.cc totals.cc)
target_link_libraries(seatrial_fleet PRIVATE ${SQLite3_LIBRARIES})
target_include_directories(seatrial_fleet SYSTEM PRIVATE ${SQLite3_INCLUDE_DIRS})
