lockstep_library(debugger LINKS lockstep_runner lockstep_report ${CMAKE_DL_LIBS})
# Only its header: the library is loaded when a terminal needs it, so that no other run pays for it.
target_include_directories(lockstep_debugger SYSTEM PRIVATE ${LIBEDIT_INCLUDE_DIR})
