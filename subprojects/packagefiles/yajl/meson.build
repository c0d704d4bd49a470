project('yajl', 'c', version: '2.1.0', license: 'ISC')

subdir('yajl')
# Only the generator: pipesweep reads no JSON.
library = declare_dependency(
  link_with: static_library('yajl',
    'src/yajl_alloc.c', 'src/yajl_buf.c', 'src/yajl_encode.c', 'src/yajl_gen.c', c_args: '-w'),
  include_directories: include_directories('.', is_system: true),
)
