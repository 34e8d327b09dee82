// A scope guard for Ergon's regions.
#ifndef ERGON_HPP
#define ERGON_HPP

#include <ergon.h>
#include <string>

namespace ergon
{

// The region lasts as long as the object, also when an exception ends it.
class Scope
{
  public:
    explicit Scope(ergon_region_t region) noexcept : region_(region)
    {
        ergon_enter(region_);
    }

    explicit Scope(const char *name) noexcept : Scope(ergon_region(name))
    {
    }

    explicit Scope(const std::string &name) noexcept : Scope(name.c_str())
    {
    }

    Scope(const Scope &) = delete;
    Scope &operator=(const Scope &) = delete;

    ~Scope()
    {
        ergon_leave(region_);
    }

  private:
    ergon_region_t region_;
};

} // namespace ergon

#endif
