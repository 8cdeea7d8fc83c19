"""What every other layer uses: errors, text, files, the course on disk and results."""
