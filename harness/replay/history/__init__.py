"""The history of an emulated run: checkpoints, scans, steps and searches."""
