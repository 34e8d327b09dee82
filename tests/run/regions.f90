program regions
   use ergon
   implicit none
   character(len=20) :: padded = 'main'
   integer(ergon_handle) :: solve
   integer :: i

   solve = ergon_region('solve')
   call ergon_begin(padded)
   do i = 1, 4
      call ergon_enter(solve)
      call ergon_work(2.5d0, 'cells')
      call ergon_value('residual', dble(i))
      call ergon_split('parity', mod(i, 2))
      call ergon_leave(solve)
   end do
   call ergon_phase('late')
   call ergon_phase(' ')
   call ergon_begin(repeat('x', 1000))
   call ergon_end(repeat('x', 1000))
   call ergon_end('main')
end program
