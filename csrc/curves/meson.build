headers += files('../include/detcost/curves.h')
sources += files('pav.c', 'rates.c', 'sorted.c')
