! Publishes through sde_F.F90, and prints what a tool reads.
module producer
  use papi_sde_fortran_wrappers
  implicit none
  integer(c_long_long), target :: steps = 0
  real(c_double), target :: residual = 0

  interface
    integer(c_int) function sde_ti_name_to_code(name, code) bind(C)
      import
      character(kind=c_char) :: name(*)
      integer(c_int) :: code
    end function
    integer(c_int) function sde_ti_read_counter(code, value) bind(C)
      import
      integer(c_int), value :: code
      integer(c_long_long) :: value
    end function
  end interface

contains

  integer(c_long_long) function value_of(name)
    character(len=*), intent(in) :: name
    integer(c_int) :: code

    if (sde_ti_name_to_code(name//c_null_char, code) /= 0) error stop 1
    if (sde_ti_read_counter(code, value_of) /= 0) error stop 1
  end function

  integer(c_long_long) function doubled(variable) bind(C)
    integer(c_long_long), intent(in) :: variable

    doubled = 2*variable
  end function

  ! Reaches the table's last members too, whose places depend on all before them.
  type(c_ptr) function papi_sde_hook_list_events(functions) result(library) bind(C)
    type(fptr_struct_t), intent(in) :: functions
    procedure(init_t), pointer :: init
    procedure(create_counter_t), pointer :: create_counter
    procedure(get_counter_handle_t), pointer :: get_counter_handle
    type(c_ptr) :: name

    call c_f_procpointer(functions%init, init)
    call c_f_procpointer(functions%create_counter, create_counter)
    call c_f_procpointer(functions%get_counter_handle, get_counter_handle)
    name = F_str_to_C('Fortran')
    library = init(name)
    if (create_counter(library, name, PAPI_SDE_DELTA, c_null_ptr) /= PAPI_OK) error stop 1
    if (.not. c_associated(get_counter_handle(library, name))) error stop 1
    call C_free(name)
  end function

  subroutine publish() bind(C, name="plugin_start")
    character(len=20) :: padded = 'steps'
    type(c_ptr), target :: library, created, recorder, set, found
    type(c_ptr) :: address
    real(c_double), pointer :: median
    integer :: i, refused(3)

    call papif_sde_init('F', library)
    call papif_sde_register_counter(library, padded, PAPI_SDE_RO, PAPI_SDE_long_long, c_loc(steps))
    call papif_sde_register_counter_cb(library, 'doubled', PAPI_SDE_INSTANT, PAPI_SDE_long_long, &
                                       c_funloc(doubled), c_loc(steps))
    call papif_sde_describe_counter(library, 'steps', 'Steps so far')
    call papif_sde_create_counter(library, 'created', PAPI_SDE_INSTANT, c_loc(created))
    call papif_sde_create_recorder(library, 'residual', c_sizeof(residual), &
                                   c_funloc(papi_sde_compare_double), c_loc(recorder))
    call papif_sde_create_counting_set(library, 'set', c_loc(set))
    call papif_sde_add_counter_to_group(library, 'doubled', 'most', PAPI_SDE_MAX)
    call papif_sde_add_counter_to_group(library, 'created', 'most', PAPI_SDE_MAX)
    call papif_sde_get_counter_handle(library, 'created', found)
    do i = 1, 7
      if (i == 3) call papif_sde_reset_counter(created)
      if (i == 3) call papif_sde_reset_recorder(recorder)
      steps = steps + 1
      residual = i
      call papif_sde_inc_counter(found, 10_c_long_long)
      call papif_sde_record(recorder, c_sizeof(residual), c_loc(residual))
      call papif_sde_counting_set_insert(set, c_sizeof(steps), c_sizeof(steps), c_loc(steps), 0)
      call papif_sde_counting_set_remove(set, c_sizeof(steps), c_loc(steps), 0)
    end do
    call papif_sde_disable(library)
    call papif_sde_inc_counter(created, 1_c_long_long)
    call papif_sde_enable(library)
    address = transfer(value_of('F::residual:MED'), address)
    call c_f_pointer(address, median)
    print '(5(i0, 1x))', value_of('F::steps'), value_of('F::doubled'), value_of('F::most'), &
      int(median), value_of('F::set')
    call C_free(address)
    call papif_sde_unregister_counter(library, 'none', refused(1))
    call papif_sde_get_counter_handle(library, 'none', found, refused(2))
    call papif_sde_shutdown(library)
    call papif_sde_inc_counter(created, 1_c_long_long, refused(3))
    print '(3(i0, 1x))', refused
  end subroutine
end module
