seatrial_room(render
  SOURCES axis.cc chart.cc html.cc page.cc terminal.cc
  USES seatrial_base seatrial_stats)
