project('pipesweep', 'c',
  version: '0.1.0',
  meson_version: '>=0.58',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE=',
  '-DPIPESWEEP_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments('-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla',
                             '-Wno-missing-field-initializers', '-ftree-vectorize'),
  # Without it GCC 12 takes MPICH's MPI_STATUSES_IGNORE, the address 1, for an overflow.
  cc.get_id() == 'gcc' ? cc.get_supported_arguments('--param=min-pagesize=0') : [],
  language: 'c',
)

# dependency('mpi') is not used: it takes the system's default MPI, and cannot find MPICH.
mpi_name = get_option('mpi')
simulated = mpi_name == 'simgrid'
library_folders = []
if mpi_name == 'auto' and cc.has_function('MPI_Init', prefix: '#include <mpi.h>')
  mpi_name = 'from the compiler wrapper'
  mpi = declare_dependency()
  foreach word : run_command(cc.cmd_array(), '-show', check: false).stdout().split()
    library_folders += word.startswith('-L') ? word.substring(2) : []
  endforeach
elif simulated
  simgrid = dependency('simgrid')
  mpi = declare_dependency(
    dependencies: simgrid,
    compile_args: [
      '-DPIPESWEEP_SIMULATED', '-DSMPI_NO_OVERRIDE_MALLOC',
      '-isystem', simgrid.get_variable(pkgconfig: 'includedir') / 'smpi',
      '-include', 'smpi/smpi_helpers.h',
    ],
  )
else
  mpi_name = {'auto': 'mpich', 'openmpi': 'ompi-c'}.get(mpi_name, mpi_name)
  mpi = dependency(mpi_name, method: 'pkg-config', include_type: 'system', required: false)
  if not mpi.found()
    error('pkg-config does not know the MPI "@0@". '.format(mpi_name)
          + 'Install it, choose another with -Dmpi=NAME, or set CC=mpicc.')
  endif
  library_folders += mpi.get_variable(pkgconfig: 'libdir', default_value: '/usr/lib')
  # MPICH's pkg-config file also lists its transports, whose development files may be missing.
  if not cc.has_function('MPI_Init', prefix: '#include <mpi.h>', dependencies: mpi)
    mpi = declare_dependency(dependencies: [
      mpi.partial_dependency(compile_args: true),
      cc.find_library('mpi', dirs: library_folders),
    ])
  endif
endif

hwloc = dependency('hwloc', version: '>=2.0', include_type: 'system', required: false)
if hwloc.found()
  library_folders += hwloc.get_variable(pkgconfig: 'libdir')
else
  # Its pkg-config file needs that of libxml2, which conda-forge's hwloc comes without.
  hwloc = cc.find_library('hwloc', has_headers: 'hwloc.h')
  assert(cc.has_header_symbol('hwloc.h', 'HWLOC_OBJ_L3CACHE'), 'hwloc must be 2.0 or later.')
endif

# An MPI outside the system's folders must be the one that the program loads, wherever it runs.
rpath = []
foreach folder : library_folders
  rpath += folder.startswith('/usr/lib') or folder in rpath ? [] : folder
endforeach
rpath = ':'.join(rpath)

# Compute nodes often lack the small libraries, so they are linked statically: from the system's
# archive, or else from a wrap. A simulation's shared object cannot hold a system's archive.
libraries = [hwloc, cc.find_library('m')]
shared = get_option('shared_libraries') or simulated
origin = shared ? 'shared' : 'static'
origins = {}
foreach wrap, names : {
  'libcsv': {'header': 'csv.h', 'archive': 'csv', 'shared': 'csv'},
  'yajl': {'header': 'yajl/yajl_gen.h', 'archive': 'yajl_s', 'shared': 'yajl'},
}
  found = cc.find_library(names[shared ? 'shared' : 'archive'], has_headers: names['header'],
    static: not shared, required: get_option('shared_libraries'))
  origins += {wrap: found.found() ? origin : 'static, from its wrap'}
  libraries += found.found() ? found : subproject(wrap).get_variable('library')
endforeach

includes = include_directories('.', 'driver')

# Each folder adds its files to one of these lists. The plain ones compile without MPI.
plain_sources = []
mpi_sources = []
foreach folder : [
  'modules',
  'plots',
  'driver/base',
  'driver/table',
  'driver/results',
  'driver/import',
  'driver/plot',
  'driver/compare',
  'driver/fabric',
  'driver/folder',
  'driver/verdict',
  'driver/verdict/pass',
  'driver/report',
  'driver/cluster',
  'driver/measure',
  'driver/accept',
  'driver/cli',
]
  subdir(folder)
endforeach

plain = declare_dependency(
  link_with: static_library('plain', plain_sources,
    include_directories: includes, dependencies: libraries),
  include_directories: includes,
  dependencies: libraries,
)
program_dependencies = [plain, mpi, dependency('threads'), cc.find_library('dl')]
driver = declare_dependency(
  link_with: static_library('driver', mpi_sources, dependencies: program_dependencies),
  dependencies: program_dependencies,
)

if simulated
  pipesweep = shared_module('pipesweep', 'driver/main.c', module_list,
    name_prefix: '', dependencies: driver)
else
  pipesweep = executable('pipesweep', 'driver/main.c', module_list, dependencies: driver,
    install: true, build_rpath: rpath, install_rpath: rpath)
  if meson.can_run_host_binaries()
    subdir('driver/manual')
  endif
endif

# CMake would find the system's copy, whose headers break a compiler that brings its own libc.
cmocka = dependency('cmocka', method: 'pkg-config', required: get_option('tests'))
if cmocka.found() and not simulated
  subdir('tests')
endif
if not simulated
  subdir('scripts/benchmarks')
endif

summary({'MPI': mpi_name, 'tests': cmocka.found() and not simulated} + origins)
