"""The game systems that come with the program. Each is found by its entry point, as any other would be."""
