"""What lets a space run unattended."""
