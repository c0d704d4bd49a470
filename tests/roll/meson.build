test('roll', executable('test_roll', 'test_roll.c', dependencies: [plain, cmocka]), suite: 'unit')

shared_library('late', 'late.c', '../faults/fault.c', dependencies: mpi)
