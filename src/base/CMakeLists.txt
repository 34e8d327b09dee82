ergon_layer(base ENGINE)
