scripts = files(
  'axis_date.gp',
  'axis_ranks.gp',
  'axis_size.gp',
  'axis_time.gp',
  'beyond.gp',
  'by_hand.gp',
  'frame.gp',
  'frame_end.gp',
  'measures.gp',
  'merged.gp',
  'panel.gp',
  'ratio.gp',
  'style.gp',
  'sweep.gp',
  'terminal.gp',
  'value_axis.gp',
)

# The program carries the scripts, so it draws wherever it is copied. The installed ones are for
# use by hand.
plain_sources += custom_target('plot_scripts.c',
  input: scripts,
  output: 'plot_scripts.c',
  command: [find_program('../scripts/embed-plots'), '@INPUT@'],
  capture: true,
)
install_data(scripts, install_dir: get_option('datadir') / 'pipesweep' / 'plots')
