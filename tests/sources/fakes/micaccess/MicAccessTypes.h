/* A stand-in; MicAccessApi.h has its part. */
