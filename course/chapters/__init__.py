"""What each chapter asks."""
