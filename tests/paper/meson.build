# A fabric on paper, for tests of the verdict. It uses only driver/base, so that it shares no
# mistake with the code that it tests.
paper = declare_dependency(
  link_with: static_library('paper',
    'check.c',
    'faults.c',
    'files.c',
    'opensm.c',
    'planted.c',
    'probe.c',
    'routing.c',
    'traffic.c',
    'wiring.c',
    dependencies: plain,
  ),
  include_directories: include_directories('..'),
  dependencies: plain,
)

test('paper', executable('test_paper', '../unit/test_paper.c', dependencies: [paper, cmocka]),
  suite: 'unit', timeout: 120)
