c_tests += {'resampling': files('test_resampling.c')}

wrap_allocators = '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc'
if cc.has_link_argument(wrap_allocators)
  test(
    'resampling_allocation',
    executable(
      'test_resampling_allocation',
      'test_allocation.c',
      dependencies: core_dep,
      link_args: wrap_allocators,
    ),
  )
endif
