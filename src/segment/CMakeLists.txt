ergon_layer(segment ENGINE)
