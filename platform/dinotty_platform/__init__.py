"""All that differs by operating system or by shell."""
