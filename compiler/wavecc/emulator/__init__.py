"""A wavefront emulator that reads printed assembly. Its semantics follow AMD's ISA manuals, not our selection rules."""
