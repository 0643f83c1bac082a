"""One stage of a run at a time, from file to file, for trying prompts and rules."""
