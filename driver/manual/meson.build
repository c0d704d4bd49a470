# The man page, the bash completion and docs/options.md all come from the option tables.
manual = executable('manual', 'main.c', 'completion.c', 'man.c', 'markdown.c', module_list,
  dependencies: driver, build_rpath: rpath)

foreach kind, target : {
  'man': ['pipesweep.1', get_option('mandir') / 'man1'],
  'bash': ['pipesweep', get_option('datadir') / 'bash-completion' / 'completions'],
}
  custom_target(kind, command: [manual, kind], capture: true, output: target[0],
    install: true, install_dir: target[1])
endforeach
