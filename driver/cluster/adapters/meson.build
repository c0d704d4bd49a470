plain_sources += files('hold.c')
