test('adapter_scan', executable('test_scan', 'test_scan.c', 'tree.c',
  dependencies: [driver, cmocka]), suite: 'unit')
test('adapter_hold', executable('test_hold', 'test_hold.c',
  dependencies: [plain, cmocka]), suite: 'unit')
