ergon_layer(counters ENGINE)
