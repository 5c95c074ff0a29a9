lockstep_library(runtime EXCLUDE "^library/math/routines" LINKS lockstep_base lockstep_spirv
                 stdc++) # for __cxa_demangle
add_subdirectory(library/math)
