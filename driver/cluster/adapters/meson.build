plain_sources += files('hold.c', '../../folder/adapter.c')
