#include <ergon.hpp>
#include <stdexcept>

static void fail()
{
    const ergon::Scope scope(std::string("thr") + "own");

    throw std::runtime_error("on purpose");
}

int main()
{
    const ergon::Scope all("main");
    int caught = 0;

    for (int i = 0; i < 3; i++) {
        try {
            fail();
        } catch (const std::runtime_error &) {
            const ergon::Scope handler(ergon_region("caught"));

            caught++;
        }
    }
    return caught == 3 ? 0 : 1;
}
