libcuda = shared_library('cuda', 'libcuda.c', soversion: 1)
shared_library('boastful', 'boastful.c')
shared_library('aware', 'aware.c', 'boastful.c', link_with: libcuda, dependencies: mpi)
test('nearest', executable('test_nearest', 'test_nearest.c', dependencies: [plain, cmocka]),
  suite: 'unit')
