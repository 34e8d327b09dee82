/* A stand-in; Ergon uses nothing of it directly. */
