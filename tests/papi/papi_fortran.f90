! The Fortran routines that pass text, and a count of page faults.
program papi_fortran
  implicit none
  include 'f90papi.h'
  integer :: set, result, code, count, flags, domain, handle, number
  integer(8) :: values(1), memory(PAPIF_DMEM_MAXVAL)
  character(len=20) :: name
  character(len=6) :: short(2)
  character(len=200) :: description, label, note
  real(8), allocatable, volatile :: pages(:)

  result = PAPI_VER_CURRENT
  call PAPIF_library_init(result)
  call check(result == PAPI_VER_CURRENT, 'init')

  name = 'PAPI_L1_DCM'
  call PAPIF_event_name_to_code(name, code, result)
  call check(result == PAPI_OK .and. code == PAPI_L1_DCM, 'a padded name')
  short = 'xxxxxx'
  call PAPIF_event_code_to_name(PAPI_TOT_CYC, short(1), result)
  call check(short(1) == 'PAPI_T' .and. short(2) == 'xxxxxx', 'a short variable')
  call PAPIF_get_event_info(PAPI_TOT_INS, name, description, label, count, note, flags, result)
  call check(name == 'PAPI_TOT_INS' .and. len_trim(description) > 5, 'event info')
  call PAPIF_get_preload(name, result)
  call check(name == 'LD_PRELOAD', 'preload')
  call PAPIF_get_dmem_info(memory, result)
  call check(memory(PAPIF_DMEM_PAGESIZE) >= 4096, 'memory')
  call PAPIF_enum_dev_type(PAPI_DEV_TYPE_ENUM__CPU, handle, result)
  call PAPIF_get_dev_attr(handle, 0, PAPI_DEV_ATTR__CPU_UINT_THREAD_COUNT, number, name, result)
  call check(result == PAPI_OK .and. number >= 1, 'devices')

  set = PAPI_NULL
  call PAPIF_create_eventset(set, result)
  call PAPIF_get_domain(set, domain, PAPI_DOMAIN, result)
  call check(domain == PAPI_DOM_USER, 'domain')
  call PAPIF_add_named_event(set, 'page-faults  ', result)
  if (result == PAPI_EPERM) stop 77
  call PAPIF_start(set, result)
  name = 'filling'
  call PAPIF_hl_region_begin(name, result)
  allocate(pages(1000000))
  pages = 1
  call PAPIF_hl_region_end('filling', result)
  call check(result == PAPI_OK, 'region')
  call PAPIF_stop(set, values, result)
  call check(result == PAPI_OK .and. values(1) > 0, 'count')
  deallocate(pages)
  call PAPIF_start(PAPI_NULL, result)
  call PAPIF_perror('starting  ')

contains

  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(len=*), intent(in) :: what

    if (.not. holds) error stop what
  end subroutine
end program
