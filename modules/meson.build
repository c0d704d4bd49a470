# A module is one line here: NAME, whose sources define `const struct module NAME_module`.
modules = {
  'mpi': files('mpi.c'),
}

mpi_sources += files('support/large.c')

module_names = []
foreach name, sources : modules
  module_names += name
  mpi_sources += sources
endforeach
module_list = configure_file(input: 'list.c.in', output: 'list.c',
  configuration: {'MODULES': 'X(' + ') X('.join(module_names) + ')'})
