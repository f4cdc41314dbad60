"""Packages to what CPython, the JVM, Node and dyld would do with them."""
