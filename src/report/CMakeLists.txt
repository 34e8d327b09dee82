ergon_layer(report)
