// Under --check: notices of what the host has left undone as it exits.
#pragma once

// Tells of the objects that were never released, and of reads that nobody waited for.
void leftovers_report(void);
