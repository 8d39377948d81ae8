"""The facade: the functions and classes that `import arm` offers. They check arguments and delegate."""
