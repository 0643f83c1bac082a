"""Writing knowledge notes, as durable jobs."""
