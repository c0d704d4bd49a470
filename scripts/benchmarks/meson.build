# Bare loops for scripts/bench to compare with. They share nothing with the driver.
baselines = []
foreach name : [
  'bare_pingpong',
  'bare_strided',
]
  baselines += executable(name, name + '.c', dependencies: mpi, build_by_default: cmocka.found())
endforeach
alias_target('baselines', baselines)
