/* A stand-in for libscif, which the SDK uses without linking to it. */
unsigned fake_scif_cards(void);

unsigned fake_scif_cards(void)
{
    return 2;
}
