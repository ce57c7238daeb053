"""What program files and state files hold."""
