c_tests += {
  'moments': files('test_moments.c'),
  'fisher': files('test_fisher.c'),
  'calibration': files('test_calibration.c'),
}
