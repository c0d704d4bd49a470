plain_sources += files('memory.c', 'names.c', 'output.c', 'problem.c', 'units.c')
