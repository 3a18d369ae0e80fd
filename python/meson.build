python = import('python').find_installation(pure: false)

binding_source = custom_target(
  'binding_source',
  input: ['generate_binding.py', headers],
  output: '_cffi.c',
  command: [python, '@INPUT@', '@OUTPUT@'],
)

python.extension_module(
  '_cffi',
  binding_source,
  dependencies: core_dep,
  limited_api: '3.10',
  override_options: ['warning_level=1'],
  subdir: 'detcost/_binding',
  install: true,
)

install_subdir('detcost', install_dir: python.get_install_dir(), install_tag: 'python-runtime')
