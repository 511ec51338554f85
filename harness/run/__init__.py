"""The parts of a run that both backends share, and the native backend."""
