plain_sources += files('help.c', 'options.c')
mpi_sources += files(
  'accept.c',
  'commands.c',
  'module_options.c',
  'compare.c',
  'import.c',
  'inputs.c',
  'inputs_acceptance.c',
  'modules.c',
  'plot.c',
  'sweep.c',
  'sweep_netpipe.c',
  'sweep_output.c',
  'sweep_plan.c',
)
plain_sources += files('judge.c', 'criteria.c')
