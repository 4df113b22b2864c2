seatrial_room(rules
  SOURCES expiry.cc policy_yaml.cc rule_yaml.cc yaml_node.cc yaml_tree.cc yaml_writer.cc
  USES seatrial_lab seatrial_policy yaml-cpp::yaml-cpp)
