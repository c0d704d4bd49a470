# One cmocka program per file in unit/. The end-to-end tests need all three builds, so
# scripts/test runs them.
foreach name : [
  'buffers',
  'pace',
  'placement',
  'schedule',
  'statistics',
  'summary',
  'traffic',
  'units',
  'table',
]
  test(name, executable('test_' + name, 'unit/test_' + name + '.c', module_list,
    dependencies: [driver, cmocka]), suite: 'unit')
endforeach

shared_library('faults',
  'faults/fault.c',
  'faults/group.c',
  'faults/two_sided.c',
  dependencies: mpi,
)
