! Software-defined events for Fortran 2008. Compile this file with your own compiler, as with PAPI,
! and link with -lsde. sde_lib.h says what each routine does.
!
! Names lose their trailing blanks. error is optional everywhere, and is PAPI_OK on success.
module papi_sde_fortran_wrappers
  use, intrinsic :: iso_c_binding
  implicit none

#include "f90papi.h"

  integer, parameter :: PAPI_SDE_RO = 0, PAPI_SDE_RW = 1, PAPI_SDE_DELTA = 0, PAPI_SDE_INSTANT = 16
  integer, parameter :: PAPI_SDE_long_long = 0, PAPI_SDE_int = 1
  integer, parameter :: PAPI_SDE_double = 2, PAPI_SDE_float = 3
  integer, parameter :: PAPI_SDE_SUM = 0, PAPI_SDE_MAX = 1, PAPI_SDE_MIN = 2

  ! What papi_sde_hook_list_events receives. Member X has the interface X_t.
  type, bind(C) :: fptr_struct_t
    type(c_funptr) :: init, shutdown, register_counter, register_counter_cb, unregister_counter, &
                      describe_counter, add_counter_to_group, create_counter, inc_counter, &
                      create_recorder, create_counting_set, counting_set_insert, &
                      counting_set_remove, record, reset_recorder, reset_counter, get_counter_handle
  end type

  abstract interface
    type(c_ptr) function init_t(name) bind(C)
      import
      type(c_ptr), value :: name
    end function
    integer(c_int) function shutdown_t(library) bind(C)
      import
      type(c_ptr), value :: library
    end function
    integer(c_int) function register_counter_t(library, name, mode, counter_type, variable) bind(C)
      import
      type(c_ptr), value :: library, name, variable
      integer(c_int), value :: mode, counter_type
    end function
    integer(c_int) function register_counter_cb_t(library, name, mode, counter_type, &
        callback, argument) bind(C)
      import
      type(c_ptr), value :: library, name, argument
      integer(c_int), value :: mode, counter_type
      type(c_funptr), value :: callback
    end function
    integer(c_int) function unregister_counter_t(library, name) bind(C)
      import
      type(c_ptr), value :: library, name
    end function
    integer(c_int) function describe_counter_t(library, name, description) bind(C)
      import
      type(c_ptr), value :: library, name, description
    end function
    integer(c_int) function add_counter_to_group_t(library, name, group_name, operation) bind(C)
      import
      type(c_ptr), value :: library, name, group_name
      integer(c_int32_t), value :: operation
    end function
    integer(c_int) function create_counter_t(library, name, mode, counter) bind(C)
      import
      type(c_ptr), value :: library, name, counter
      integer(c_int), value :: mode
    end function
    integer(c_int) function inc_counter_t(counter, increment) bind(C)
      import
      type(c_ptr), value :: counter
      integer(c_long_long), value :: increment
    end function
    integer(c_int) function create_recorder_t(library, name, element_size, compare, recorder) &
        bind(C)
      import
      type(c_ptr), value :: library, name, recorder
      integer(c_size_t), value :: element_size
      type(c_funptr), value :: compare
    end function
    integer(c_int) function create_counting_set_t(library, name, set) bind(C)
      import
      type(c_ptr), value :: library, name, set
    end function
    integer(c_int) function counting_set_insert_t(set, element_size, key_size, element, type_id) &
        bind(C)
      import
      type(c_ptr), value :: set, element
      integer(c_size_t), value :: element_size, key_size
      integer(c_int32_t), value :: type_id
    end function
    integer(c_int) function counting_set_remove_t(set, key_size, element, type_id) bind(C)
      import
      type(c_ptr), value :: set, element
      integer(c_size_t), value :: key_size
      integer(c_int32_t), value :: type_id
    end function
    integer(c_int) function record_t(recorder, element_size, element) bind(C)
      import
      type(c_ptr), value :: recorder, element
      integer(c_size_t), value :: element_size
    end function
    integer(c_int) function reset_recorder_t(recorder) bind(C)
      import
      type(c_ptr), value :: recorder
    end function
    integer(c_int) function reset_counter_t(counter) bind(C)
      import
      type(c_ptr), value :: counter
    end function
    type(c_ptr) function get_counter_handle_t(library, name) bind(C)
      import
      type(c_ptr), value :: library, name
    end function
    integer(c_int) function compare_t(left, right) bind(C)
      import
      type(c_ptr), value :: left, right
    end function
  end interface

  ! The C functions. Their strings come from F_str_to_C.
  procedure(init_t), bind(C, name="papi_sde_init") :: papif_sde_init_F08
  procedure(shutdown_t), bind(C, name="papi_sde_shutdown") :: papif_sde_shutdown_F08
  procedure(register_counter_t), bind(C, name="papi_sde_register_counter") :: &
    papif_sde_register_counter_F08
  procedure(register_counter_cb_t), bind(C, name="papi_sde_register_counter_cb") :: &
    papif_sde_register_counter_cb_F08
  procedure(unregister_counter_t), bind(C, name="papi_sde_unregister_counter") :: &
    papif_sde_unregister_counter_F08
  procedure(describe_counter_t), bind(C, name="papi_sde_describe_counter") :: &
    papif_sde_describe_counter_F08
  procedure(add_counter_to_group_t), bind(C, name="papi_sde_add_counter_to_group") :: &
    papif_sde_add_counter_to_group_F08
  procedure(create_counter_t), bind(C, name="papi_sde_create_counter") :: &
    papif_sde_create_counter_F08
  procedure(inc_counter_t), bind(C, name="papi_sde_inc_counter") :: papif_sde_inc_counter_F08
  procedure(create_recorder_t), bind(C, name="papi_sde_create_recorder") :: &
    papif_sde_create_recorder_F08
  procedure(create_counting_set_t), bind(C, name="papi_sde_create_counting_set") :: &
    papif_sde_create_counting_set_F08
  procedure(counting_set_insert_t), bind(C, name="papi_sde_counting_set_insert") :: &
    papif_sde_counting_set_insert_F08
  procedure(counting_set_remove_t), bind(C, name="papi_sde_counting_set_remove") :: &
    papif_sde_counting_set_remove_F08
  procedure(record_t), bind(C, name="papi_sde_record") :: papif_sde_record_F08
  procedure(reset_recorder_t), bind(C, name="papi_sde_reset_recorder") :: &
    papif_sde_reset_recorder_F08
  procedure(reset_counter_t), bind(C, name="papi_sde_reset_counter") :: papif_sde_reset_counter_F08
  procedure(get_counter_handle_t), bind(C, name="papi_sde_get_counter_handle") :: &
    papif_sde_get_counter_handle_F08
  procedure(shutdown_t), bind(C, name="papi_sde_disable") :: papif_sde_disable_F08
  procedure(shutdown_t), bind(C, name="papi_sde_enable") :: papif_sde_enable_F08

  ! For papif_sde_create_recorder, as in c_funloc(papi_sde_compare_double).
  procedure(compare_t), bind(C) :: papi_sde_compare_long_long, papi_sde_compare_int, &
                                   papi_sde_compare_double, papi_sde_compare_float

  interface
    type(c_ptr) function C_malloc(size) bind(C, name="malloc")
      import
      integer(c_size_t), value :: size
    end function
    subroutine C_free(memory) bind(C, name="free")
      import
      type(c_ptr), value :: memory
    end subroutine
  end interface

  private :: report, report_handle

contains

  ! A copy for C, to be released with C_free.
  type(c_ptr) function F_str_to_C(text) result(copy)
    character(len=*), intent(in) :: text
    character(kind=c_char), pointer :: characters(:)
    integer :: length

    length = len_trim(text)
    copy = C_malloc(int(length + 1, c_size_t))
    if (.not. c_associated(copy)) return
    call c_f_pointer(copy, characters, [length + 1])
    characters = transfer(text(:length)//c_null_char, characters)
  end function

  ! Releases the strings of a call, and hands on its result.
  subroutine report(outcome, error, string, other_string)
    integer(c_int), intent(in) :: outcome
    integer, intent(out), optional :: error
    type(c_ptr), intent(in), optional :: string, other_string

    if (present(string)) call C_free(string)
    if (present(other_string)) call C_free(other_string)
    if (present(error)) error = outcome
  end subroutine

  subroutine report_handle(handle, error, string)
    type(c_ptr), intent(in) :: handle, string
    integer, intent(out), optional :: error

    call report(int(merge(PAPI_OK, PAPI_EINVAL, c_associated(handle)), c_int), error, string)
  end subroutine

  subroutine papif_sde_init(lib_name, handle, error)
    character(len=*), intent(in) :: lib_name
    type(c_ptr), intent(out) :: handle
    integer, intent(out), optional :: error
    type(c_ptr) :: name

    name = F_str_to_C(lib_name)
    handle = papif_sde_init_F08(name)
    call report_handle(handle, error, name)
  end subroutine

  subroutine papif_sde_get_counter_handle(handle, event_name, counter_handle, error)
    type(c_ptr), value :: handle
    character(len=*), intent(in) :: event_name
    type(c_ptr), intent(out) :: counter_handle
    integer, intent(out), optional :: error
    type(c_ptr) :: name

    name = F_str_to_C(event_name)
    counter_handle = papif_sde_get_counter_handle_F08(handle, name)
    call report_handle(counter_handle, error, name)
  end subroutine

  subroutine papif_sde_shutdown(handle, error)
    type(c_ptr), value :: handle
    integer, intent(out), optional :: error

    call report(papif_sde_shutdown_F08(handle), error)
  end subroutine

  subroutine papif_sde_disable(handle, error)
    type(c_ptr), value :: handle
    integer, intent(out), optional :: error

    call report(papif_sde_disable_F08(handle), error)
  end subroutine

  subroutine papif_sde_enable(handle, error)
    type(c_ptr), value :: handle
    integer, intent(out), optional :: error

    call report(papif_sde_enable_F08(handle), error)
  end subroutine

  subroutine papif_sde_register_counter(handle, event_name, cntr_mode, cntr_type, counter, error)
    type(c_ptr), value :: handle, counter
    character(len=*), intent(in) :: event_name
    integer, intent(in) :: cntr_mode, cntr_type
    integer, intent(out), optional :: error
    type(c_ptr) :: name

    name = F_str_to_C(event_name)
    call report(papif_sde_register_counter_F08(handle, name, int(cntr_mode, c_int), &
        int(cntr_type, c_int), counter), error, name)
  end subroutine

  subroutine papif_sde_register_counter_cb(handle, event_name, cntr_mode, cntr_type, c_func_ptr, &
        param, error)
    type(c_ptr), value :: handle, param
    character(len=*), intent(in) :: event_name
    integer, intent(in) :: cntr_mode, cntr_type
    type(c_funptr), value :: c_func_ptr
    integer, intent(out), optional :: error
    type(c_ptr) :: name

    name = F_str_to_C(event_name)
    call report(papif_sde_register_counter_cb_F08(handle, name, int(cntr_mode, c_int), &
        int(cntr_type, c_int), c_func_ptr, param), error, name)
  end subroutine

  subroutine papif_sde_unregister_counter(handle, event_name, error)
    type(c_ptr), value :: handle
    character(len=*), intent(in) :: event_name
    integer, intent(out), optional :: error
    type(c_ptr) :: name

    name = F_str_to_C(event_name)
    call report(papif_sde_unregister_counter_F08(handle, name), error, name)
  end subroutine

  subroutine papif_sde_describe_counter(handle, event_name, event_desc, error)
    type(c_ptr), value :: handle
    character(len=*), intent(in) :: event_name, event_desc
    integer, intent(out), optional :: error
    type(c_ptr) :: name, text

    name = F_str_to_C(event_name)
    text = F_str_to_C(event_desc)
    call report(papif_sde_describe_counter_F08(handle, name, text), error, name, text)
  end subroutine

  subroutine papif_sde_add_counter_to_group(handle, event_name, group_name, operation, error)
    type(c_ptr), value :: handle
    character(len=*), intent(in) :: event_name, group_name
    integer, intent(in) :: operation
    integer, intent(out), optional :: error
    type(c_ptr) :: name, text

    name = F_str_to_C(event_name)
    text = F_str_to_C(group_name)
    call report(papif_sde_add_counter_to_group_F08(handle, name, text, int(operation, c_int)), &
        error, name, text)
  end subroutine

  ! In the three create routines, the handle to fill is passed as c_loc(handle), or c_null_ptr.
  ! cntr_type is the mode.
  subroutine papif_sde_create_counter(handle, event_name, cntr_type, counter_handle, error)
    type(c_ptr), value :: handle, counter_handle
    character(len=*), intent(in) :: event_name
    integer, intent(in) :: cntr_type
    integer, intent(out), optional :: error
    type(c_ptr) :: name

    name = F_str_to_C(event_name)
    call report(papif_sde_create_counter_F08(handle, name, int(cntr_type, c_int), &
        counter_handle), error, name)
  end subroutine

  subroutine papif_sde_inc_counter(counter_handle, increment, error)
    type(c_ptr), value :: counter_handle
    integer(c_long_long), value :: increment
    integer, intent(out), optional :: error

    call report(papif_sde_inc_counter_F08(counter_handle, increment), error)
  end subroutine

  subroutine papif_sde_reset_counter(counter_handle, error)
    type(c_ptr), value :: counter_handle
    integer, intent(out), optional :: error

    call report(papif_sde_reset_counter_F08(counter_handle), error)
  end subroutine

  subroutine papif_sde_create_recorder(handle, event_name, typesize, cmpr_c_func_ptr, &
        recorder_handle, error)
    type(c_ptr), value :: handle, recorder_handle
    character(len=*), intent(in) :: event_name
    integer(c_size_t), value :: typesize
    type(c_funptr), value :: cmpr_c_func_ptr
    integer, intent(out), optional :: error
    type(c_ptr) :: name

    name = F_str_to_C(event_name)
    call report(papif_sde_create_recorder_F08(handle, name, typesize, cmpr_c_func_ptr, &
        recorder_handle), error, name)
  end subroutine

  subroutine papif_sde_record(recorder_handle, typesize, value_to_rec, error)
    type(c_ptr), value :: recorder_handle, value_to_rec
    integer(c_size_t), value :: typesize
    integer, intent(out), optional :: error

    call report(papif_sde_record_F08(recorder_handle, typesize, value_to_rec), error)
  end subroutine

  subroutine papif_sde_reset_recorder(recorder_handle, error)
    type(c_ptr), value :: recorder_handle
    integer, intent(out), optional :: error

    call report(papif_sde_reset_recorder_F08(recorder_handle), error)
  end subroutine

  subroutine papif_sde_create_counting_set(handle, event_name, set_handle, error)
    type(c_ptr), value :: handle, set_handle
    character(len=*), intent(in) :: event_name
    integer, intent(out), optional :: error
    type(c_ptr) :: name

    name = F_str_to_C(event_name)
    call report(papif_sde_create_counting_set_F08(handle, name, set_handle), error, name)
  end subroutine

  subroutine papif_sde_counting_set_insert(set_handle, element_size, key_size, element, type_id, &
        error)
    type(c_ptr), value :: set_handle, element
    integer(c_size_t), value :: element_size, key_size
    integer, intent(in) :: type_id
    integer, intent(out), optional :: error

    call report(papif_sde_counting_set_insert_F08(set_handle, element_size, key_size, element, &
        int(type_id, c_int)), error)
  end subroutine

  subroutine papif_sde_counting_set_remove(set_handle, key_size, element, type_id, error)
    type(c_ptr), value :: set_handle, element
    integer(c_size_t), value :: key_size
    integer, intent(in) :: type_id
    integer, intent(out), optional :: error

    call report(papif_sde_counting_set_remove_F08(set_handle, key_size, element, int(type_id, &
        c_int)), error)
  end subroutine

end module
