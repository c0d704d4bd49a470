# A module is one line here: NAME, whose sources define `const struct module NAME_module`.
modules = {
  'mpi': files('mpi.c'),
  'batch': files('batch/batch.c', 'batch/mailbox.c', 'batch/traffic.c'),
  'bcast': files('bcast/bcast.c', 'bcast/schedule.c'),
  'collective': files('collective/collective.c', 'collective/latecomer.c', 'collective/sums.c'),
  'irregular': files('irregular/barrier.c', 'irregular/exchange.c', 'irregular/irregular.c',
    'irregular/items.c', 'irregular/plan.c'),
  'ring': files('ring.c'),
  'rma': files('rma/rma.c', 'rma/atomic.c'),
  'strided': files('strided/strided.c', 'strided/copier.c', 'strided/active.c',
    'strided/section.c', 'strided/datatype.c'),
  'tcp': files('tcp/tcp.c', 'tcp/connect.c', 'tcp/route.c'),
  'memcpy': files('memcpy.c'),
}

mpi_sources += files('support/group.c', 'support/large.c', 'support/table.c', 'support/window.c')

module_names = []
foreach name, sources : modules
  module_names += name
  mpi_sources += sources
endforeach
module_list = configure_file(input: 'list.c.in', output: 'list.c',
  configuration: {'MODULES': 'X(' + ') X('.join(module_names) + ')'})
