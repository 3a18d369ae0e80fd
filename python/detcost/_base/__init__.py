"""What the layers above share: users' arrays, threads and files written whole."""
