lib_LTLIBRARIES = libgreeting.la
libgreeting_la_SOURCES = greeting.c
bin_PROGRAMS = greet
greet_SOURCES = greet.c
greet_LDADD = libgreeting.la
