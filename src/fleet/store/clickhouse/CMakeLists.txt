target_sources(seatrial_fleet PRIVATE
  address.cc clickhouse_store.cc cluster.cc host.cc queries.cc schema.cc)
