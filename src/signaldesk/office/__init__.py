"""The project office: chat becomes signals, staffed projects and cited answers."""
