# Bare loops for scripts/bench to compare with. They share nothing with the driver.
baselines = []
foreach name : [
  'bare_collective',
  'bare_pingpong',
  'bare_strided',
]
  baselines += executable(name, name + '.c', dependencies: mpi, build_by_default: cmocka.found())
endforeach
baselines += executable('read_adapters', 'read_adapters.c', dependencies: driver,
  build_by_default: cmocka.found())
alias_target('baselines', baselines)
