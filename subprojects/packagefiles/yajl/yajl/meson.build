# The headers are included as <yajl/NAME>, so they need a folder of that name.
foreach header : ['yajl_common.h', 'yajl_gen.h']
  configure_file(input: '../src/api' / header, output: header, copy: true)
endforeach
