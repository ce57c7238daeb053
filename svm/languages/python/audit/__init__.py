"""Real runs by the hundred, on inputs made without the VM, for `svm.engine.audit`."""
