project('libcsv', 'c', version: '3.0.3', license: 'LGPL-2.1-or-later')

library = declare_dependency(
  link_with: static_library('csv', 'libcsv.c', c_args: '-w'),
  include_directories: include_directories('.', is_system: true),
)
