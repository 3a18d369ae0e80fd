"""The only package that touches cffi: pointers go in, status codes come out as exceptions."""
