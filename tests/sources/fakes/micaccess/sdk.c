/*
 * A stand-in for libMicAccessSDK that aborts on calls out of order and on handles left open. A call
 * fails while the current folder has a file of its name.
 */
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#include "MicAccessApi.h"

unsigned fake_scif_cards(void);

struct session {
    bool has_card;
    U32 card;
};

static int open_sessions;

static void require(bool condition)
{
    if (!condition)
        abort();
}

static __attribute__((destructor)) void require_all_closed(void)
{
    require(open_sessions == 0);
}

static bool fails(const char *call)
{
    return access(call, F_OK) == 0;
}

U32 MicInitAPI(HANDLE *handle, ETarget target, MicDeviceOnSystem *cards, U32 *count)
{
    require(target == eTARGET_SCIF_DRIVER && *count >= fake_scif_cards());
    if (fails("MicInitAPI"))
        return 1;
    *handle = calloc(1, sizeof(struct session));
    open_sessions++;
    *count = fake_scif_cards();
    for (U32 i = 0; i < *count; i++)
        cards[i].number = i;
    return MIC_ACCESS_API_SUCCESS;
}

U32 MicCloseAPI(HANDLE *handle)
{
    require(!((struct session *)*handle)->has_card);
    free(*handle);
    open_sessions--;
    return MIC_ACCESS_API_SUCCESS;
}

U32 MicInitAdapter(HANDLE *handle, MicDeviceOnSystem *card)
{
    struct session *session = *handle;

    require(!session->has_card);
    if (fails("MicInitAdapter"))
        return 2;
    *session = (struct session){true, card->number};
    return MIC_ACCESS_API_SUCCESS;
}

U32 MicCloseAdapter(HANDLE handle)
{
    struct session *session = handle;

    require(session->has_card);
    session->has_card = false;
    return MIC_ACCESS_API_SUCCESS;
}

U32 MicGetPowerUsage(HANDLE handle, MicPwrUsage *usage)
{
    const struct session *session = handle;
    U32 base = 100000000 * (session->card + 1);

    require(session->has_card);
    if (session->card == 1 && fails("MicGetPowerUsage"))
        return 2;
    *usage = (MicPwrUsage){.total0.prr = base,
                           .total1.prr = base + 1,
                           .pcie.prr = base + 2,
                           .inst.prr = base + 3,
                           .imax.prr = base + 4,
                           .c2x3.prr = base + 5,
                           .c2x4.prr = base + 6,
                           .vccp.pwr = base + 7,
                           .vddg.pwr = base + 8,
                           .vddq.pwr = base + 9};
    return MIC_ACCESS_API_SUCCESS;
}

const char *MicGetErrorString(U32 result)
{
    return result == 1 ? "no driver" : "card lost";
}
