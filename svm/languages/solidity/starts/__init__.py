"""What comes before the target: any storage, a deployment or a test's set-up, and sequences of calls."""
