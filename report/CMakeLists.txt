lockstep_library(report LINKS lockstep_runtime PkgConfig::JANSSON)
