"""A bounded interpreter of JVM bytecode that finds the native files a class path asks for."""
