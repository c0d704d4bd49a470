subdir('paper')

subdir('adapters')
subdir('gpu')
subdir('roll')
subdir('report')

# One cmocka program per file in unit/. The end-to-end tests need all three builds, so
# scripts/test runs them.
foreach name : [
  'rounds',
  'criteria',
  'buffers',
  'cabling',
  'load',
  'pace',
  'placement',
  'room',
  'route',
  'schedule',
  'section',
  'statistics',
  'steps',
  'summary',
  'sums',
  'topology',
  'traffic',
  'units',
  'table',
]
  test(name, executable('test_' + name, 'unit/test_' + name + '.c', module_list,
    dependencies: [driver, cmocka]), suite: 'unit')
endforeach

shared_library('faults',
  'faults/collective.c',
  'faults/fault.c',
  'faults/group.c',
  'faults/one_sided.c',
  'faults/sockets.c',
  'faults/system.c',
  'faults/two_sided.c',
  dependencies: [mpi, cc.find_library('dl')],
)

shared_library('delays', 'faults/delays.c', dependencies: mpi)

executable('nine_options', '../driver/main.c', 'faults/nine_options.c', dependencies: driver)

# pipesweep with one module: the example, cut out of its page.
executable('example', '../driver/main.c',
  custom_target('probe.c', input: '../docs/writing-a-module.md', output: 'probe.c', capture: true,
    command: [find_program('awk'), '/^```/ { inside = /^```c$/; next } inside', '@INPUT@']),
  configure_file(input: '../modules/list.c.in', output: 'example_list.c',
    configuration: {'MODULES': 'X(probe)'}),
  dependencies: driver,
)

test('readers', executable('test_readers', 'unit/test_readers.c', 'fuzz/readers.c',
  c_args: '-DFUZZ_CASES="@0@"'.format(meson.current_source_dir() / 'fuzz/cases'),
  dependencies: [plain, cmocka]), suite: 'unit')

# trial.c stands in for the journal, so these link nothing that needs MPI.
trial = declare_dependency(link_with: static_library('trial', 'unit/trial.c',
  dependencies: [plain, paper]), dependencies: [plain, paper])
executable('trials', 'unit/trials.c', dependencies: trial)
foreach name : ['acceptance', 'blame']
  test(name, executable('test_' + name, 'unit/test_' + name + '.c',
    dependencies: [trial, cmocka]), suite: 'unit', timeout: 300)
endforeach
