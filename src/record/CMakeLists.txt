ergon_layer(record)
