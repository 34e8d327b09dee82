ergon_layer(session ENGINE)
