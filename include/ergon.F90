! Ergon's regions for Fortran; ergon.h describes each call. Trailing blanks in names are dropped.
!
! The module holds only interfaces, so programs link with -lergon alone. For a compiler other than
! the one that built Ergon, compile this file with it. Compiled with -DERGON_DISABLE, it holds empty
! procedures instead, and the program does not need libergon.
module ergon
   use, intrinsic :: iso_c_binding, only: c_double, c_intptr_t
   implicit none
   private :: c_double, c_intptr_t

   ! integer(ergon_handle) :: solve
   integer, parameter :: ergon_handle = c_intptr_t

#ifdef ERGON_DISABLE
#define IMPORT_KINDS
contains
#else
#define IMPORT_KINDS import
   interface
#endif

      subroutine ergon_begin(name)
         character(len=*), intent(in) :: name
      end subroutine

      subroutine ergon_end(name)
         character(len=*), intent(in) :: name
      end subroutine

      function ergon_region(name) result(region)
         IMPORT_KINDS
         character(len=*), intent(in) :: name
         integer(ergon_handle) :: region
#ifdef ERGON_DISABLE
         region = 0
#endif
      end function

      subroutine ergon_enter(region)
         IMPORT_KINDS
         integer(ergon_handle), intent(in) :: region
      end subroutine

      subroutine ergon_leave(region)
         IMPORT_KINDS
         integer(ergon_handle), intent(in) :: region
      end subroutine

      subroutine ergon_work(amount, unit)
         IMPORT_KINDS
         real(c_double), intent(in) :: amount
         character(len=*), intent(in) :: unit
      end subroutine

      subroutine ergon_value(name, value)
         IMPORT_KINDS
         character(len=*), intent(in) :: name
         real(c_double), intent(in) :: value
      end subroutine

      subroutine ergon_split(key, value)
         character(len=*), intent(in) :: key
         integer(selected_int_kind(9)), intent(in) :: value
      end subroutine

      ! A blank name only ends the last phase.
      subroutine ergon_phase(name)
         character(len=*), intent(in) :: name
      end subroutine

#ifndef ERGON_DISABLE
   end interface
#endif
end module
