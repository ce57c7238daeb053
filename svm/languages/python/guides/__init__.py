"""Real runs by the thousand, on changed inputs, for `svm.engine.guides`."""
