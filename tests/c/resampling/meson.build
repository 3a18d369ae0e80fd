c_tests += {'resampling': files('test_resampling.c')}
