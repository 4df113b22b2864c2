target_link_libraries(seatrial_fleet PRIVATE seatrial_render)
target_sources(seatrial_fleet PRIVATE
  chart_sections.cc controls.cc dashboard.cc figures.cc findings_section.cc parts.cc
  policy_section.cc view.cc)
