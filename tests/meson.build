# One cmocka program per file in unit/. The end-to-end tests need all three builds, so
# scripts/test runs them.
foreach name : [
  'buffers',
  'pace',
  'placement',
  'statistics',
  'summary',
  'units',
  'table',
]
  test(name, executable('test_' + name, 'unit/test_' + name + '.c', module_list,
    dependencies: [driver, cmocka]), suite: 'unit')
endforeach

shared_library('faults',
  'faults/fault.c',
  'faults/two_sided.c',
  dependencies: mpi,
)
