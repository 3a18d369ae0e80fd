# Every program runs once on each kernel; a CPU that lacks one falls back to the next.
c_tests = {}
subdir('models')

foreach name, files : c_tests
  program = executable('test_' + name, files, dependencies: core_dep, install: false)
  foreach isa, _ : isa_flags
    test(name + '_' + isa, program, env: {'DETCOST_KERNEL': isa}, timeout: 600)
  endforeach
endforeach
