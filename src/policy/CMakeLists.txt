seatrial_room(policy
  SOURCES envelope.cc holder.cc pattern.cc policy.cc ruling.cc
  USES seatrial_trial nlohmann_json::nlohmann_json ${SODIUM_LIBRARY})
target_include_directories(seatrial_policy SYSTEM PUBLIC ${SODIUM_INCLUDE_DIR})
