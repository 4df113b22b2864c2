seatrial_room(job
  SOURCES
    agent.cc assignment.cc conversion.cc cooling.cc data_set.cc flag_values.cc model_call.cc npy.cc
    soak.cc soak_choice.cc soak_record.cc soak_watch.cc top1.cc
  USES seatrial_trial)
