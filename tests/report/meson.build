test('report', executable('test_report', 'test_report.c', '../unit/trial.c',
  dependencies: [plain, paper, cmocka]), suite: 'unit', timeout: 120)
