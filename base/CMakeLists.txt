lockstep_library(base LINKS Threads::Threads m ${CMAKE_DL_LIBS})
