ergon_layer(analysis)
