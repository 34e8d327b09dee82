ergon_layer(sources ENGINE)
