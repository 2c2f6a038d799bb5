"""What a person sees: the tray, and the files of the browser viewer."""
